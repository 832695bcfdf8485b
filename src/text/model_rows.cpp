#include "text/model_rows.hpp"

#include <map>

namespace hopfit {

Frame impossible_frame(const Distribution& model) {
  std::map<VariableId, Frame::Column::Texts> columns;
  std::size_t rows = 0;
  for (const auto& [variables, cells] : model.impossible) {
    for (const std::size_t cell : cells) {
      for_each_level_in_cell(model.variables, variables, cell, [&](VariableId v, const std::string& level) {
        columns[v].resize(rows);
        columns[v].push_back(level);
      });
      ++rows;
    }
  }
  Frame frame;
  for (auto& [v, levels] : columns) {
    levels.resize(rows);
    frame.columns.push_back({model.variables[v].name, std::move(levels)});
  }
  return frame;
}

}  // namespace hopfit
