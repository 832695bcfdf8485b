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
  std::size_t stride = cells;
  for (const VariableId v : scope) {
    const std::vector<std::string>& levels = variables[v].levels;
    stride /= levels.size();
    Frame::Column::Texts texts(cells);
    for (std::size_t cell = 0; cell < cells; ++cell) texts[cell] = levels[cell / stride % levels.size()];
    frame.columns.push_back({variables[v].name, std::move(texts)});
  }
  return frame;
}

}  // namespace hopfit
