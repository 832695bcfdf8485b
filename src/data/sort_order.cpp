#include "data/sort_order.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "data/bit_kernels.hpp"

namespace hopfit {
namespace {

using LevelSteps = std::set<std::pair<Level, Level>>;

// Takes away the steps from levels that no step leads to, until none is left or a cycle is.
bool has_no_cycle(LevelSteps steps) {
  for (std::size_t removed = 1; removed > 0;) {
    std::set<Level> reached;
    for (const auto& [from, to] : steps) reached.insert(to);
    removed = std::erase_if(steps, [&](const auto& step) { return !reached.contains(step.first); });
  }
  return steps.empty();
}

}  // namespace

Word changes_in(const Column& column, std::size_t word) {
  Word changes = 0;
  for (std::uint32_t b = 0; b < column.planes() + (column.has_missing ? 1 : 0); ++b) {
    const Word* const plane = column.plane(b);
    changes |= plane[word] ^ (plane[word] << 1 | (word == 0 ? plane[0] & 1 : plane[word - 1] >> 63));
  }
  return changes;
}

SortKeys::SortKeys(std::size_t rows) {
  for (std::size_t w = 0; 64 * w < rows; ++w) ties_.push_back(rows_in_word(rows, w));
  ties_[0] &= ~Word{1};
}

bool SortKeys::is_key(const Column& column, bool must_leave_ties) const {
  constexpr std::size_t kLongRun = 12;
  constexpr std::size_t kFewLevels = 10;
  LevelSteps steps;
  std::size_t tied = 0;
  std::size_t cuts = 0;
  for (std::size_t w = 0; w < ties_.size(); ++w) {
    if (ties_[w] == 0) continue;
    tied += std::popcount(ties_[w]);
    for (Word rest = ties_[w] & changes_in(column, w); rest != 0; rest &= rest - 1, ++cuts) {
      const std::size_t row = 64 * w + std::countr_zero(rest);
      if (steps.contains({column.at(row), column.at(row - 1)})) return false;
      steps.emplace(column.at(row - 1), column.at(row));
    }
  }
  const bool leaves_ties = kLongRun * cuts <= tied || (column.levels <= kFewLevels && 5 * cuts <= 3 * tied);
  return cuts > 0 && (leaves_ties || !must_leave_ties) && has_no_cycle(std::move(steps));
}

// Fewer ties never make a key a non-key, so the order in which the variables are tried does not matter.
bool SortKeys::extend(const Columns& variables, const Columns& others) {
  const auto take = [&](const Column& column, bool is_other) {
    if (!is_key(column, is_other)) return false;
    for (std::size_t w = 0; w < ties_.size(); ++w) ties_[w] &= ~changes_in(column, w);
    return true;
  };
  for (bool any = false;; any = true) {
    bool found = false;
    for (std::size_t c = 0; c < others.size(); ++c) {
      if (!take(others[c], true)) continue;
      other_keys_.push_back(c);
      found = true;
    }
    for (std::size_t c = 0; c < variables.size(); ++c) found |= take(variables[c], false);
    if (!found) return any;
  }
}

bool lists_cells_in_turn(const Columns& columns, std::size_t rows) {
  constexpr double kMostCellsForOne = 8;
  double cells = 1;
  for (std::size_t c = 0; c < columns.size(); ++c) cells *= columns[c].levels;
  if (cells > kMostCellsForOne * static_cast<double>(rows)) return false;
  std::set<std::vector<Level>> seen;
  std::vector<Level> previous;
  std::vector<Level> cell(columns.size());
  for (std::size_t row = 0; row < rows; previous = cell, ++row) {
    for (std::size_t c = 0; c < columns.size(); ++c) cell[c] = columns[c].at(row);
    if (cell != previous && !seen.insert(cell).second) return false;
  }
  return rows < columns.rows() || cells <= kMostCellsForOne * static_cast<double>(seen.size());
}

}  // namespace hopfit
