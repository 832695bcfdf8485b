#include "inference/impossible.hpp"

#include "data/indicators.hpp"
#include "model/factors.hpp"

namespace hopfit {

Distribution without_impossible_cells(const Distribution& model) {
  return model.impossible.empty() ? model : soften(model, 60);
}

BlockPlane impossible_rows(const Distribution& model, const Columns& columns, std::size_t block) {
  const BlockPlane present = BlockPlane::rows_before(columns.rows(), block);
  BlockPlane impossible{};
  for (const auto& [variables, cells] : model.impossible) {
    for (std::size_t cell : cells) {
      BlockPlane rows = present;
      for (auto v = variables.rbegin(); v != variables.rend(); ++v) {
        const Column& column = columns[*v];
        BlockPlane matches{};
        match_level(column, cell % column.levels, block * kBlockWords, kBlockWords, matches.data());
        rows = rows & matches & ~BlockPlane::missing_from(column, block);
        cell /= column.levels;
      }
      impossible = impossible | rows;
    }
  }
  return impossible;
}

}  // namespace hopfit
