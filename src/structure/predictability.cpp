#include "structure/predictability.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <utility>
#include "data/indicators.hpp"
#include "inference/impossible.hpp"
#include "inference/sampling/gibbs_chains.hpp"
#include "inference/score_kernels.hpp"
#include "model/graph.hpp"
#include "structure/design_effect.hpp"

namespace hopfit {
namespace {

// Finds the conditional probabilities of all rows.
class ConditionalScores {
 public:
  ConditionalScores(const FullConditionals& conditionals, const Columns& columns)
      : conditionals_(conditionals) {
    for (std::size_t block = 0; block < block_count(columns.rows()); ++block)
      blocks_.emplace_back(conditionals, 0, block).load(columns);
  }

  // The sum of the logarithms over `rows`, for one logarithm in many rows.
  double sum(VariableId v, const Word* rows) {
    constexpr double kNearOverflow = 1e250;
    double logs = 0;
    double divisors = 1;
    visit_rows(v, rows, [&](std::size_t /*row*/, double log, double divisor) {
      logs += log;
      divisors *= divisor;
      if (divisors > kNearOverflow) logs -= std::log(std::exchange(divisors, 1));
    });
    return logs - std::log(divisors);
  }

  std::vector<double> by_row(VariableId v, const Word* rows) {
    std::vector<double> logs(blocks_.size() * kBlockRows);
    visit_rows(v, rows,
               [&](std::size_t row, double log, double divisor) { logs[row] = log - std::log(divisor); });
    return logs;
  }

 private:
  template <class Visit>
  void visit_rows(VariableId v, const Word* rows, const Visit& visit) {
    for (std::size_t block = 0; block < blocks_.size(); ++block) {
      find_conditionals(conditionals_, v, blocks_[block].planes(), nullptr, found_);
      for_each_row(rows + block * kBlockWords, kBlockWords,
                   [&](std::size_t i) { visit(block * kBlockRows + i, found_.logs[i], found_.divisors[i]); });
    }
  }

  const FullConditionals& conditionals_;
  std::vector<GibbsChains> blocks_;
  BlockConditionals found_{};
};

class Predictor {
 public:
  Predictor(const TermSet& terms, const Columns& columns, const RowWeights& weights)
      : columns_(columns),
        graph_(terms),
        weighting_(columns.rows(), weights),
        design_effect_(columns.rows(), weights) {}

  double share_explained(VariableId v, double fitted_parameters, ConditionalScores& scores) const {
    std::vector<Word> rows = weighting_.used;
    columns_[v].drop_missing(rows);
    for (const VariableId neighbour : graph_.neighbours(v)) columns_[neighbour].drop_missing(rows);
    const std::vector<double> counts = counts_of(v, rows);
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    double entropy = 0;
    for (const double count : counts) entropy += count > 0 ? count * std::log(total / count) : 0;
    if (!(entropy > 0)) return NAN;
    if (graph_.degree(v) == 0) return 0;
    const double gain = weighting_.weights.empty() && !design_effect_.applies()
                            ? entropy + scores.sum(v, rows.data()) - fitted_parameters
                            : weighted_gain(v, rows, counts, fitted_parameters, scores);
    return std::clamp(gain / entropy, 0.0, 1.0);
  }

 private:
  std::vector<double> counts_of(VariableId v, std::span<const Word> rows) const {
    std::vector<double> counts;
    std::vector<Word> at_level(rows.size());
    for (std::uint32_t level = 0; level < columns_[v].levels; ++level) {
      match_level(columns_[v], level, 0, rows.size(), at_level.data());
      counts.push_back(sum_common_rows(std::array<const Word*, 2>{at_level.data(), rows.data()}, rows.size(),
                                       weighting_.weights_from(0)));
    }
    return counts;
  }

  double weighted_gain(VariableId v, std::span<const Word> rows, std::vector<double> counts,
                       double fitted_parameters, ConditionalScores& scores) const {
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    for (double& count : counts) count = std::log(count / total);
    std::vector<double> gains = scores.by_row(v, rows.data());
    double sum = 0;
    for_each_row(rows.data(), rows.size(), [&](std::size_t row) {
      gains[row] -= counts[columns_[v].at(row)];
      sum += gains[row] * (weighting_.weights.empty() ? 1 : weighting_.weights[row]);
    });
    return sum - fitted_parameters * design_effect_.of(gains, rows.data());
  }

  const Columns& columns_;
  Graph graph_;
  Weighting weighting_;
  DesignEffect design_effect_;
};

}  // namespace

std::vector<double> predictabilities(const Distribution& model, const Columns& columns,
                                     const RowWeights& weights, std::span<const double> fitted_parameters) {
  const Distribution softened = without_impossible_cells(model);
  const FullConditionals conditionals(softened.terms, softened.parameters);
  const Predictor predictor(softened.terms, columns, weights);
  std::vector<double> shares(model.variables.size());
  ConditionalScores scores(conditionals, columns);
  for (VariableId v = 0; v < shares.size(); ++v)
    shares[v] = predictor.share_explained(v, fitted_parameters[v], scores);
  return shares;
}

}  // namespace hopfit
