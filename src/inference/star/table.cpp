#include "inference/star/table.hpp"

#include <algorithm>
#include <numeric>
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

// Numbers the keys that occur, sorts the rows by counting, and keeps an example of each key.
void StarTable::number_local_patterns(std::size_t planes, std::size_t patterns, Arm& arm) {
  by_key_.assign(std::size_t{1} << planes, 0);
  for (const std::size_t key : std::span(keys_).first(patterns)) ++by_key_[key];
  arm.starts.assign(2, 0);  // each is a place late, until sorting has moved it
  for (std::uint32_t& entry : by_key_) {
    if (entry != 0) arm.starts.push_back(std::exchange(entry, arm.starts.size() - 2));
  }
  arm.patterns = arm.starts.size() - 2;
  arm.line = whole_octets(arm.patterns);
  examples_.resize(arm.patterns);
  std::uint32_t* const next = arm.starts.data() + 1;
  arm.clamped_local.clear();
  for (const auto& [pattern, level] : clamped) {
    examples_[arm.clamped_local.emplace_back(by_key_[keys_[pattern]])] = pattern;
    --next[arm.clamped_local.back() + 1];
  }
  std::partial_sum(arm.starts.begin(), arm.starts.end(), arm.starts.begin());

  for (std::size_t row = 0; row < row_patterns.size(); ++row) keys_[row] = keys_[row_patterns[row]];
  arm.local.resize(whole_octets(rows));
  std::fill(arm.local.begin() + static_cast<std::ptrdiff_t>(rows), arm.local.end(), 0);
  arm.sorted.resize(rows);
  for (std::uint32_t row = 0; row < rows; ++row)
    arm.sorted[next[arm.local[row] = by_key_[keys_[row]]]++] = row;
  for (std::size_t b = 0; b < arm.patterns; ++b) {
    const std::span<const std::uint32_t> own = arm.rows_with(b);
    if (!own.empty()) examples_[b] = has_clamps ? row_patterns[own[0]] : own[0];
  }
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
