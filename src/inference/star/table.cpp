#include "inference/star/table.hpp"

#include <algorithm>
#include <utility>

namespace hopfit {

void StarTable::add_planes(const Column& column) {
  for (std::size_t w = 0; w < column.word_count(); w += column.plane_size)
    planes_.push_back(column.words + w);
}

// Returns the number of planes that were added, and forgets them.
std::size_t StarTable::read_keys() {
  const std::size_t planes = planes_.size();
  planes_to_keys(planes_, keys_.size() / 64, keys_.data());
  planes_.clear();
  return planes;
}

void StarTable::find_rows(const Column& centre, std::size_t patterns) {
  row_patterns.clear();
  clamped.clear();
  rows = patterns;
  if (!has_clamps) return;
  for_each_row(centre.missing(), centre.plane_size, [&](std::size_t p) { row_patterns.push_back(p); });
  add_planes(centre);
  read_keys();
  for (std::size_t w = 0; 64 * w < patterns; ++w) {
    const Word fixed = ~centre.missing()[w] & rows_in_word(patterns, w);
    for_each_row(&fixed, 1,
                 [&](std::size_t bit) { clamped.emplace_back(64 * w + bit, keys_[64 * w + bit]); });
  }
  rows = row_patterns.size();
}

// Numbers the keys that occur, keeps an example of each, and sorts the rows by counting.
void StarTable::number_local_patterns(std::size_t planes, std::size_t patterns, Arm& arm) {
  constexpr std::uint32_t kAbsent = ~0U;
  by_key_.assign(std::size_t{1} << planes, kAbsent);
  for (std::uint32_t p = 0; p < patterns; ++p) by_key_[keys_[p]] = p;
  examples_.clear();
  for (std::uint32_t& entry : by_key_) {
    if (entry != kAbsent) examples_.push_back(std::exchange(entry, examples_.size()));
  }
  arm.patterns = examples_.size();
  arm.line = whole_octets(arm.patterns);
  arm.clamped_local.clear();
  for (const auto& [pattern, level] : clamped) arm.clamped_local.push_back(by_key_[keys_[pattern]]);

  for (std::size_t row = 0; row < row_patterns.size(); ++row) keys_[row] = keys_[row_patterns[row]];
  arm.local.resize(whole_octets(rows));
  std::fill(arm.local.begin() + static_cast<std::ptrdiff_t>(rows), arm.local.end(), 0);
  arm.starts.assign(arm.patterns + 2, 0);
  std::uint32_t* const next = arm.starts.data() + 1;
  for (std::size_t row = 0; row < rows; ++row) ++next[(arm.local[row] = by_key_[keys_[row]]) + 1];
  for (std::size_t b = 1; b <= arm.patterns; ++b) next[b] += next[b - 1];
  arm.sorted.resize(rows);
  for (std::uint32_t row = 0; row < rows; ++row) arm.sorted[next[arm.local[row]]++] = row;
}

void StarTable::describe_local_patterns(const StarPlan::Arm& plan, const PatternPlanes& patterns,
                                        Arm& arm) const {
  const std::size_t words = plane_words(patterns.count);
  const auto keep_rows_of = [&](const Word* plane, double* line) {
    for (std::size_t b = 0; b < arm.patterns; ++b) line[b] *= has_row(plane, examples_[b]) ? 1 : 0;
  };
  double* const covariates = arm.covariates.filled(plan.covariates.size() * arm.line, 1);
  for (std::size_t c = 1; c < plan.covariates.size(); ++c)
    keep_rows_of(&patterns.covariates[plan.covariates[c] * words], covariates + c * arm.line);
  if (!has_clamps) return;
  double* const allowed = arm.allowed.filled(plan.levels.size() * arm.line, 1);
  for (std::size_t state = 0; state < plan.levels.size(); ++state) {
    for (const std::uint32_t level : plan.levels[state])
      keep_rows_of(&patterns.allowed[level * words], allowed + state * arm.line);
  }
}

void StarTable::assign(const StarPlan& plan, const ConditionalMoments& moments) {
  constexpr std::size_t kKeptNumbers = 1 << 16;
  const PatternPlanes& patterns = moments.patterns();
  const std::span<const Column> columns = moments.pattern_columns();
  has_clamps = !patterns.allowed.empty();
  keys_.resize(64 * plane_words(patterns.count));
  find_rows(columns[plan.centre], patterns.count);
  if (std::exchange(tabulated_, 0) > kKeptNumbers) arms.clear();  // or each place would keep its largest
  arms.resize(plan.arms.size());
  for (std::size_t a = 0; a < plan.arms.size(); ++a) {
    for (const VariableId v : plan.arms[a].given.variables) add_planes(columns[v]);
    for (const VariableId v : plan.arms[a].leaves) add_planes(columns[v]);
    number_local_patterns(read_keys(), patterns.count, arms[a]);
    describe_local_patterns(plan.arms[a], patterns, arms[a]);
    tabulated_ += arms[a].line * plan.arms[a].covariates.size();
  }
}

}  // namespace hopfit
