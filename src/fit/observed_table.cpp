#include "fit/observed_table.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "data/indicators.hpp"
#include "inference/random.hpp"
#include "text/fingerprint.hpp"

namespace hopfit {
namespace {

// Adds a hash of the variable's name and value to each row's key, in a stretch of rows. What all rows share
// is returned instead.
std::uint64_t add_to_keys(const Variable& variable, const Column& column, std::size_t first,
                          std::span<Word> rows, std::span<std::uint64_t> keys) {
  const std::uint64_t of_missing = hash_bytes(variable.name.data(), variable.name.size());
  const auto of_level = [&](std::size_t l) {
    return hash_bytes(variable.levels[l].data(), variable.levels[l].size(), of_missing);
  };
  if (variable.levels.empty()) return of_missing;
  const auto add = [&](const Word* plane, std::uint64_t change) {
    for_each_row(plane, rows.size(), [&](std::size_t row) { keys[row] += change; });
  };
  for (std::uint32_t level = 1; level < column.levels; ++level) {
    match_level(column, level, first, rows.size(), rows.data());
    add(rows.data(), of_level(level) - of_level(0));
  }
  if (column.has_missing) add(column.missing() + first, of_missing - of_level(0));
  return of_level(0);
}

}  // namespace

// Rows are told apart by a 64-bit hash, which is as good as certain below a hundred million distinct ones.
ObservedTable::ObservedTable(std::span<const Variable> variables, const Columns& columns,
                             const Weighting& weighting, std::span<const Word> skipped) {
  constexpr std::size_t kWordsAtOnce = 256;
  const double* const weights = weighting.weights_from(0);
  std::unordered_map<std::uint64_t, double> cells;
  std::vector<Word> plane;
  std::vector<std::uint64_t> keys;
  for (std::size_t first = 0; first < weighting.used.size(); first += kWordsAtOnce) {
    plane.resize(std::min(kWordsAtOnce, weighting.used.size() - first));
    keys.assign(64 * plane.size(), 0);
    std::uint64_t shared = 0;
    for (std::size_t v = 0; v < variables.size(); ++v)
      shared += add_to_keys(variables[v], columns[v], first, plane, keys);
    for (std::size_t i = 0, row = 64 * first; i < keys.size() && row < columns.rows(); ++i, ++row) {
      if (skipped.empty() || !has_row(skipped.data(), row))
        cells[shared + keys[i]] += weights == nullptr ? 1 : weights[row];
    }
  }
  listed = cells.size();
  std::uint64_t sum = 0;
  for (const auto& [key, count] : cells) {
    if (count <= 0) continue;
    counts.push_back(count);
    sum += random_bits(random_bits(key, 0), std::bit_cast<std::uint64_t>(count));
  }
  std::ranges::sort(counts);  // so that sums over them do not depend on the rows' order
  fingerprint = hex_digits(sum);
}

}  // namespace hopfit
