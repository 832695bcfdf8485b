#include "estimate/equations/feature_moments.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "data/indicators.hpp"
#include "inference/random.hpp"
#include "inference/sampling/gibbs_chains.hpp"
#include "inference/score_kernels.hpp"
#include "machine/control.hpp"
#include "machine/parallel_for.hpp"

namespace hopfit {
namespace {

// The mean of a product over a term's variables of (x - f) or of its square, (1 - 2f) x + f^2.
struct CentredProduct {
  const TermSet& terms;
  const Frequencies& frequencies;
  std::span<const double> means;
  bool squared;

  // Expands the first `left` variables; the others stand as plain indicators. `at` holds the term's levels.
  double mean(TermId term, std::array<Level, kMaxTermSize> at, std::size_t left) const {
    if (term == kNoTerm) return 1;
    if (left-- == 0) return means[terms.parameter_at(term, at)];
    const double f = frequencies[terms[term][left]][at[left]];
    const double with = mean(term, at, left);
    std::shift_left(at.begin() + static_cast<std::ptrdiff_t>(left), at.end(), 1);
    const double without = mean(terms.without(term, left), at, left);
    return squared ? (1 - 2 * f) * with + f * f * without : with - f * without;
  }
};

double euclidean_norm(std::span<const double> vector) {
  return std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
}

// Adds the sums of the terms from `first` to `last`. Only their variables need `columns`.
void add_feature_sums(const TermSet& terms, TermId first, TermId last, std::span<const Column> columns,
                      std::size_t rows, const double* weights, std::vector<double>& sums) {
  constexpr std::size_t kWordsAtOnce = 256;
  Indicators indicators;
  for (std::size_t word = 0; word < plane_words(rows); word += kWordsAtOnce) {
    check_cancelled();
    const std::size_t words = std::min(kWordsAtOnce, plane_words(rows) - word);
    indicators.assign(columns, word, words);
    const auto add_term = [&](TermId i) {
      indicators.for_each_parameter(terms, first + i, nullptr, [&](std::size_t parameter, Planes planes) {
        sums[parameter] += sum_common_rows(planes, words, weights == nullptr ? nullptr : weights + 64 * word);
      });
    };
    const auto features = static_cast<double>(terms.offset(last) - terms.offset(first));
    const double seconds =
        features * (1e-8 + static_cast<double>(words) * (weights == nullptr ? 2e-10 : 4e-9));
    parallel_for(last - first, add_term, Sharing::by_time(last - first, seconds));
  }
}

}  // namespace

std::vector<double> feature_sums(const TermSet& terms, const Columns& rows, const double* weights) {
  std::vector<double> sums(terms.parameter_count());
  add_feature_sums(terms, 0, terms.size(), {&rows[0], rows.size()}, rows.rows(), weights, sums);
  return sums;
}

std::vector<double> feature_means(const TermSet& terms, const Dataset& data, const Weighting& weighting) {
  constexpr std::size_t kWordsAtOnce =
      1 << 19;  // or a few for each variable, since a stretch costs a pass over those
  const std::size_t words = weighting.used.size();
  std::vector<double> sums(terms.parameter_count());
  std::vector<Column> columns;
  std::vector<VariableId> needed;
  for (TermId first = 0, last = 0; first < terms.size(); first = last) {
    columns.assign(terms.variable_count(), {});
    needed.clear();
    for (std::size_t planes = 0;
         last < terms.size() && planes <= 32 + std::max(kWordsAtOnce, 2 * terms.variable_count()) / words;
         ++last) {
      for (const VariableId v : terms[last]) {
        if (std::exchange(columns[v].levels, terms.levels(v)) > 1) continue;
        needed.push_back(v);
        planes += terms.levels(v) - 1;
      }
    }
    std::ranges::sort(needed);
    const Columns loaded = data.source->load(needed);
    for (std::size_t c = 0; c < needed.size(); ++c) columns[needed[c]] = loaded[c];
    add_feature_sums(terms, first, last, columns, data.rows, weighting.weights_from(0), sums);
  }
  const double total = weighting.total();
  for (double& sum : sums) sum /= total;
  return sums;
}

std::vector<double> centred_variances(const TermSet& terms, const Frequencies& frequencies,
                                      std::span<const double> means) {
  const CentredProduct product{terms, frequencies, means, false};
  const CentredProduct square{terms, frequencies, means, true};
  std::vector<double> variances;
  std::array<Level, kMaxTermSize> at{};
  for (TermId term = 0; term < terms.size(); ++term) {
    for (std::size_t index = 0; index < terms.parameter_count(term); ++index) {
      terms.parameter_levels(term, index, at);
      const double mean = product.mean(term, at, terms[term].size());
      variances.push_back(std::max(square.mean(term, at, terms[term].size()) - mean * mean, 0.0));
    }
  }
  return variances;
}

// Power iteration: a direction scores each row, and the scores' covariance with the features is the next.
double top_eigenvalue(const TermSet& terms, const Frequencies& frequencies, std::span<const double> scales,
                      const Columns& block) {
  constexpr int kIterations = 20;
  std::vector<double> direction(scales.size());
  for (std::size_t i = 0; i < direction.size(); ++i) direction[i] = random_uniform(0, i) - 0.5;
  FullConditionals conditionals(terms, direction);
  const ConditionalsUpdater updater(terms);
  GibbsChains rows(conditionals, 0, 0);
  rows.load(block);
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    const double length = std::max(euclidean_norm(direction), 1e-300);
    for (std::size_t i = 0; i < direction.size(); ++i) direction[i] *= scales[i] / length;
    uncentre(terms, frequencies, direction);
    updater.update(conditionals, direction);
    BlockValues scores = log_weights(conditionals, rows.planes());
    const double mean = std::accumulate(scores.begin(), scores.end(), 0.0) / kBlockRows;
    for (double& score : scores) score = (score - mean) / kBlockRows;
    direction = feature_sums(terms, block, scores.data());
    centre_gradient(terms, frequencies, direction);
    std::ranges::transform(direction, scales, direction.begin(), std::multiplies());
  }
  return euclidean_norm(direction);
}

}  // namespace hopfit
