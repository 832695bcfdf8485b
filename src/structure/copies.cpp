#include "structure/copies.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "data/margins.hpp"

namespace hopfit {
namespace {

// So few exceptions could not show an edge of the copy's own.
constexpr double kMostExceptions = 10;
constexpr double kMostExceptionShare = 0.02;  // of the errors of always guessing its commonest level

bool follows_from(const Column& copy, const Column& source, const Weighting& weighting) {
  const std::vector<double> table = observed_margin(std::array{source, copy}, weighting);
  std::vector<double> margin(copy.levels);
  double guessed = 0;
  for (std::size_t first = 0; first < table.size(); first += copy.levels) {
    const std::span<const double> row(&table[first], copy.levels);
    const double most = std::ranges::max(row);
    if (most > 1) guessed += most;  // a level that is seen once determines anything
    std::ranges::transform(margin, row, margin.begin(), std::plus());
  }
  const double total = std::accumulate(margin.begin(), margin.end(), 0.0);
  const double blind_errors = total - std::ranges::max(margin);
  return blind_errors > 0 && total - guessed <= std::min(kMostExceptions, kMostExceptionShare * blind_errors);
}

double missing_rows(const Column& column) {
  return column.has_missing ? sum_common_rows(std::array{column.missing()}, column.plane_size, nullptr) : 0;
}

}  // namespace

std::vector<CopiedVariable> find_copies(const Generators& terms, const Columns& columns,
                                        const Weighting& weighting, const SearchRules& rules) {
  const Graph required(columns.size(), rules.required);
  std::vector<bool> is_hidden(columns.size());
  std::vector<bool> is_source(columns.size());
  for (const VariableId v : rules.hidden) is_hidden[v] = true;
  std::vector<CopiedVariable> copies;
  const auto take_if_copy = [&](VariableId copy, VariableId source) {
    if (is_hidden[copy] || is_hidden[source] || is_source[copy] ||
        std::ranges::any_of(required.neighbours(copy), [&](VariableId v) { return v != source; }) ||
        !follows_from(columns[copy], columns[source], weighting))
      return;
    is_hidden[copy] = is_source[source] = true;
    copies.push_back({copy, source});
  };
  for (std::size_t t = 0; t < terms.size(); ++t) {
    if (terms[t].size() != 2) continue;
    VariableId kept = terms[t][0];
    VariableId other = terms[t][1];
    if (missing_rows(columns[other]) < missing_rows(columns[kept])) std::swap(kept, other);
    take_if_copy(other, kept);
    take_if_copy(kept, other);
  }
  return copies;
}

std::vector<VariableId> clear_of_copies(const Columns& columns, const Weighting& weighting,
                                        const SearchRules& rules) {
  constexpr std::size_t kMostVariables = 100;
  constexpr std::uint32_t kManyLevels = 12;
  if (columns.size() > kMostVariables || !rules.scales.empty()) return {};
  Generators pairs;
  for (VariableId b = 0; b < columns.size(); ++b) {
    for (VariableId a = 0; a < b; ++a) {
      if (std::max(columns[a].levels, columns[b].levels) >= kManyLevels) pairs.push_back({a, b});
    }
  }
  const std::vector<CopiedVariable> copies = find_copies(pairs, columns, weighting, rules);
  std::vector<VariableId> clear;
  for (VariableId v = 0; v < columns.size() && !copies.empty(); ++v) {
    if (std::ranges::none_of(copies,
                             [&](CopiedVariable found) { return found.copy == v || found.source == v; }))
      clear.push_back(v);
  }
  return clear;
}

}  // namespace hopfit
