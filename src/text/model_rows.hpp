#pragma once

// The tables of a model, each described once for its file and for its Frame. A file is written without its
// Frame, which for millions of variables would take gigabytes.
//
// A description has `columns`, size() items, and list(item, add), which calls add() with each Row of the
// item. A Row's cells beyond the columns are left out.

#include <cmath>
#include <optional>
#include <string_view>
#include <tuple>

#include "hopfit/frame.hpp"
#include "model/distribution.hpp"
#include "model/edges.hpp"
#include "model/scale.hpp"

namespace hopfit {

/// A cell of the user's text, which a file escapes. One that is optional is blank there, and NaN in a Frame.
struct NameCell {
  std::string_view text;
};

struct VariableRows {
  using Row = std::tuple<NameCell, NameCell, std::string_view, std::optional<double>, std::optional<double>>;

  explicit VariableRows(const Distribution& described) : model(described) {
    if (!declares_scales(model.variables)) columns.resize(2);
  }
  std::size_t size() const { return model.variables.size(); }
  template <class Add>
  void list(std::size_t v, const Add& add) const {
    const auto& [name, levels, scale, scores] = model.variables[v];
    const std::string_view word = kScaleNames[static_cast<int>(scale)];
    if (levels.empty()) add(Row({name}, {}, word, std::nullopt, std::nullopt));
    for (std::size_t l = 0; l < levels.size(); ++l) {
      add(Row({name}, {levels[l]}, word, scores.empty() ? std::nullopt : std::optional(scores[l]),
              model.share(static_cast<VariableId>(v), l)));
    }
  }

  const Distribution& model;
  std::vector<std::string_view> columns{"variable", "level", "scale", "score", "share"};
};

struct EdgeRows {
  using Row = std::tuple<NameCell, NameCell, double, std::optional<int>, std::optional<double>>;

  explicit EdgeRows(const Distribution& model) : variables(model.variables), edges(model) {}
  std::size_t size() const { return edges.size(); }
  template <class Add>
  void list(std::size_t e, const Add& add) const {
    const EdgeStrength edge = edges[e];
    add(Row({variables[edge.from].name}, {variables[edge.to].name}, edge.strength,
            edge.is_binary ? edge.sign : std::nullopt,
            edge.sign ? std::optional(edge.weight()) : std::nullopt));
  }

  std::span<const Variable> variables;
  EdgeStrengths edges;
  std::vector<std::string_view> columns{"from", "to", "strength", "sign", "weight"};
};

/// Calls visit(the column, the cell) for each of the first `count` cells.
template <class Row, class Visit>
void for_each_cell(const Row& row, std::size_t count, const Visit& visit) {
  std::size_t column = 0;
  std::apply([&](const auto&... cells) { ((column < count ? visit(column++, cells) : void()), ...); }, row);
}

inline std::string frame_value(NameCell cell) { return std::string(cell.text); }
inline std::string frame_value(std::string_view word) { return std::string(word); }
template <class Number>
double frame_value(std::optional<Number> cell) {
  return cell ? static_cast<double>(*cell) : NAN;
}
template <class Plain>
Plain frame_value(Plain cell) {
  return cell;
}

template <class Rows>
Frame frame_of(const Rows& rows) {
  Frame frame;
  for_each_cell(typename Rows::Row(), rows.columns.size(), [&](std::size_t c, const auto& cell) {
    frame.columns.push_back({std::string(rows.columns[c]), std::vector<decltype(frame_value(cell))>()});
  });
  const auto add_cell = [&](std::size_t c, const auto& cell) {
    std::get<std::vector<decltype(frame_value(cell))>>(frame.columns[c].values).push_back(frame_value(cell));
  };
  for (std::size_t item = 0; item < rows.size(); ++item)
    rows.list(item, [&](const auto& row) { for_each_cell(row, rows.columns.size(), add_cell); });
  return frame;
}

/// The structural zeros: a row for each, in which a variable that may have any level is empty.
Frame impossible_frame(const Distribution& model);

}  // namespace hopfit
