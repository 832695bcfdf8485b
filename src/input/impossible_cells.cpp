#include "input/impossible_cells.hpp"

#include <fmt/core.h>
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {

void ImpossibleCellList::add(const std::map<VariableId, std::string_view>& labels, std::string_view place) {
  constexpr std::size_t kMostCells = 30'000'000;
  std::vector<VariableId> set;
  std::size_t cell = 0;
  std::size_t cells = 1;
  for (const auto& [v, text] : labels) {
    const std::vector<std::string>& levels = variables_[v].levels;
    const auto level = find_level(variables_[v], text);
    if (!level && (trim(text).empty() || trim(text) == "*")) continue;
    if (!level) refuse_level(variables_[v], text, place);
    if (levels.size() < 2) continue;
    set.push_back(v);
    cell = cell * levels.size() + *level;
    cells *= levels.size();
    if (cells > kMostCells)
      reject("{}: the table of this row's variables has over {} cells; name fewer of them", place,
             kMostCells);
  }
  if (set.empty())
    reject("{}: this row rules out every cell; give the level of a variable that varies", place);
  found_[set].insert(cell);
}

void ImpossibleCellList::add(const Cell& cell, std::string_view place) {
  std::map<VariableId, std::string_view> labels;
  for (const auto& [name, label] : cell) {
    if (!labels.emplace(named_.variable(name, place), label).second)
      reject("{}: {} is named twice; keep one", place, quote(name));
  }
  add(labels, place);
}

void ImpossibleCellList::add(std::span<const ImpossibleCells> sets) {
  for (const auto& [variables, cells] : sets) found_[variables].insert(cells.begin(), cells.end());
}

std::vector<ImpossibleCells> ImpossibleCellList::sets() const {
  std::vector<ImpossibleCells> impossible;
  impossible.reserve(found_.size());
  for (const auto& [set, cells] : found_) impossible.push_back({set, {cells.begin(), cells.end()}});
  return impossible;
}

std::vector<ImpossibleCells> impossible_cells_of(std::span<const Cell> cells,
                                                 std::span<const Variable> variables,
                                                 std::span<const ImpossibleCells> earlier) {
  if (cells.empty()) return {earlier.begin(), earlier.end()};
  ImpossibleCellList list(variables);
  list.add(earlier);
  for (std::size_t i = 0; i < cells.size(); ++i)
    list.add(cells[i], fmt::format("--structural-zeros, cell {}", i + 1));
  return list.sets();
}

}  // namespace hopfit
