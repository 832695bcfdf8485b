#pragma once

#include <concepts>
#include <span>
#include <string_view>
#include <type_traits>

#include "hopfit/frame.hpp"
#include "model/variable.hpp"

namespace hopfit {

/// Builds a Frame row by row, from cells of these types.
template <class... Cells>
class FrameRows {
 public:
  template <class... Names>
  explicit FrameRows(const Names&... names) : frame_{{Frame::Column{names, std::vector<Cells>()}...}} {}

  void reserve(std::size_t rows) {
    auto column = frame_.columns.begin();
    (std::get<std::vector<Cells>>(column++->values).reserve(rows), ...);
  }
  void add(Cells... cells) {
    auto column = frame_.columns.begin();
    (std::get<std::vector<Cells>>(column++->values).push_back(std::move(cells)), ...);
  }
  Frame take() { return std::move(frame_); }

 private:
  Frame frame_;
};

/// A column for each variable of `scope`, and a row for each cell of their table, the last fastest.
inline Frame cells_of(std::span<const Variable> variables, std::span<const VariableId> scope) {
  std::size_t cells = 1;
  for (const VariableId v : scope) cells *= variables[v].levels.size();
  Frame frame;
  for (const VariableId v : scope) frame.columns.push_back({variables[v].name, Frame::Column::Texts()});
  for (std::size_t cell = 0; cell < cells; ++cell) {
    auto column = frame.columns.begin();
    for_each_level_in_cell(variables, scope, cell, [&](VariableId, const std::string& level) {
      std::get<Frame::Column::Texts>(column++->values).push_back(level);
    });
  }
  return frame;
}

}  // namespace hopfit
