#include "dense/pair_moments.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "machine/parallel_for.hpp"

namespace hopfit {
namespace {

// By site, then row, with a gap as one more level.
std::vector<std::uint8_t> letters_by_site(const LetterMatrix& sequences) {
  const std::size_t rows = sequences.rows();
  std::vector<std::uint8_t> letters(sequences.letters.size());
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t site = 0; site < sequences.sites; ++site)
      letters[site * rows + row] =
          std::min(sequences.row(row)[site], static_cast<std::uint8_t>(sequences.levels));
  }
  return letters;
}

// `counts` has one more row and column than `table`.
void to_covariances(std::span<const float> counts, std::size_t levels, std::span<float> table) {
  std::vector<float> second(levels);
  for (std::size_t a = 0; a < levels; ++a) {
    for (std::size_t b = 0; b < levels; ++b) second[b] += counts[a * (levels + 1) + b];
  }
  const float total = std::reduce(second.begin(), second.end());
  const float scale = total > 0 ? 1 / total : 0;
  for (std::size_t a = 0; a < levels; ++a) {
    const auto row = counts.subspan(a * (levels + 1), levels);
    const float first = scale * std::reduce(row.begin(), row.end());
    for (std::size_t b = 0; b < levels; ++b) table[a * levels + b] = scale * (row[b] - first * second[b]);
  }
}

}  // namespace

void for_each_site_pair(std::size_t sites, const std::function<void(std::size_t, std::size_t)>& visit) {
  parallel_for(sites, [&](std::size_t i) {
    for (std::size_t j = i + 1; j < sites; ++j) visit(i, j);
  });
}

void measure_moments(const LetterMatrix& sequences, std::span<const double> weights, PottsModel& moments) {
  const std::size_t rows = sequences.rows();
  const std::size_t levels = moments.levels = sequences.levels;
  moments.sites = sequences.sites;
  moments.fields.clear();
  moments.couplings.resize(moments.pair_count() * moments.table_size());
  const std::vector<std::uint8_t> letters = letters_by_site(sequences);
  std::vector<float> own_weights(weights.begin(), weights.end());
  own_weights.resize(rows, 1);

  for (std::size_t site = 0; site < moments.sites; ++site) {
    std::vector<double> counts(levels + 1);
    for (std::size_t row = 0; row < rows; ++row) counts[letters[site * rows + row]] += own_weights[row];
    counts.pop_back();
    const double total = std::reduce(counts.begin(), counts.end());
    for (const double count : counts)
      moments.fields.push_back(
          static_cast<float>(total > 0 ? count / total : 1 / static_cast<double>(levels)));
  }
  for_each_site_pair(moments.sites, [&](std::size_t i, std::size_t j) {
    std::vector<float> counts((levels + 1) * (levels + 1));
    const std::uint8_t* const first = &letters[i * rows];
    const std::uint8_t* const second = &letters[j * rows];
    for (std::size_t row = 0; row < rows; ++row)
      counts[first[row] * (levels + 1) + second[row]] += own_weights[row];
    to_covariances(counts, levels, moments.table(i, j));
  });
}

// Each table of covariances sums to zero, so their means are zero.
double correlation_of_tables(const PottsModel& first, const PottsModel& second) {
  double both = 0, firsts = 0, seconds = 0;
#pragma omp simd reduction(+ : both, firsts, seconds)
  for (std::size_t cell = 0; cell < first.couplings.size(); ++cell) {
    const double a = first.couplings[cell];
    const double b = second.couplings[cell];
    both += a * b;
    firsts += a * a;
    seconds += b * b;
  }
  return firsts * seconds > 0 ? both / std::sqrt(firsts * seconds) : 0;
}

}  // namespace hopfit
