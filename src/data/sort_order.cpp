#include "data/sort_order.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <optional>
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

// A column's changes of level between rows that tie.
struct TiedSteps {
  bool leaves_ties(const Column& column) const {
    constexpr std::size_t kLongRun = 12;
    constexpr std::size_t kFewLevels = 10;
    return kLongRun * cuts <= tied || (column.levels <= kFewLevels && 5 * cuts <= 3 * tied);
  }
  bool go_one_way(std::span<const double> scores) const {
    bool rises = false;
    bool falls = false;
    for (const auto& [from, to] : steps) {
      if (from != kMissingLevel && to != kMissingLevel) (scores[from] < scores[to] ? rises : falls) = true;
    }
    return !rises || !falls;
  }

  LevelSteps steps;
  std::size_t tied = 0, cuts = 0;
};

// Nothing if there is no step, or if one is taken both ways.
std::optional<TiedSteps> steps_within(std::span<const Word> ties, const Column& column) {
  TiedSteps found;
  for (std::size_t w = 0; w < ties.size(); ++w) {
    if (ties[w] == 0) continue;
    found.tied += std::popcount(ties[w]);
    for (Word rest = ties[w] & changes_in(column, w); rest != 0; rest &= rest - 1, ++found.cuts) {
      const std::size_t row = 64 * w + std::countr_zero(rest);
      if (found.steps.contains({column.at(row), column.at(row - 1)})) return std::nullopt;
      found.steps.emplace(column.at(row - 1), column.at(row));
    }
  }
  if (found.cuts == 0) return std::nullopt;
  return found;
}

bool is_clock(const Column& column, std::span<const double> scores, std::size_t rows) {
  constexpr std::size_t kLongestRun = 3;
  if (scores.empty()) return false;
  for (std::size_t row = kLongestRun; row < rows; ++row) {
    if (column.at(row) == column.at(row - kLongestRun)) return false;
  }
  const auto found = steps_within(SortKeys(rows).ties(), column);
  return found && found->go_one_way(scores);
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

SortKeys::SortKeys(std::size_t rows) : rows_(rows) {
  for (std::size_t w = 0; 64 * w < rows; ++w) ties_.push_back(rows_in_word(rows, w));
  ties_[0] &= ~Word{1};
}

bool SortKeys::is_recurring_key(const Column& column) const {
  constexpr std::size_t kFewestReturns = 3;
  const auto found = steps_within(ties_, column);
  if (!found) return false;
  std::set<Level> reached;
  for (const auto& [from, to] : found->steps) reached.insert(to);
  return found->cuts >= kFewestReturns * reached.size() && has_no_cycle(found->steps);
}

// Fewer ties never make a key a non-key, so the order in which the variables are tried does not matter.
bool SortKeys::extend(const Columns& variables, std::span<const std::span<const double>> scores,
                      const Columns& others) {
  const auto take = [&](const Column& column, bool is_other, std::span<const double> own_scores) {
    const auto found = steps_within(ties_, column);
    if (!found) return false;
    const bool may_end_ties = !is_other && (own_scores.empty() || found->go_one_way(own_scores));
    if (!may_end_ties && !found->leaves_ties(column)) return false;
    if (is_clock(column, own_scores, rows_)) {
      has_clock_ = true;
      return false;
    }
    if (!has_no_cycle(found->steps)) return false;
    for (std::size_t w = 0; w < ties_.size(); ++w) ties_[w] &= ~changes_in(column, w);
    return true;
  };
  for (bool any = false;; any = true) {
    bool found = false;
    for (std::size_t c = 0; c < others.size(); ++c) {
      if (!take(others[c], true, {})) continue;
      other_keys_.push_back(c);
      found = true;
    }
    for (std::size_t c = 0; c < variables.size(); ++c) found |= take(variables[c], false, scores[c]);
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
