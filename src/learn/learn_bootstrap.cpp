#include "learn/learn_bootstrap.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "inference/random.hpp"
#include "model/edges.hpp"
#include "structure/resample.hpp"
#include "text/escape.hpp"
#include "text/frame_rows.hpp"

namespace hopfit {
namespace {

struct EdgeRecord {
  double weight = 0;            // in the learned model
  std::vector<double> weights;  // in the resamples that selected it
};

// Interpolates between the order statistics, as R's quantile() does by default.
double quantile_of(std::span<const double> sorted, double share) {
  const double position = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   position - static_cast<double>(below));
}

}  // namespace

Frame bootstrap_edges(const Learner& learner, const LearnedModel& learned, unsigned resamples,
                      std::uint64_t seed) {
  const Dataset& data = learner.data();
  std::map<std::pair<VariableId, VariableId>, EdgeRecord> records;
  for (const auto& edge : edge_strengths(learned.fitted.model))
    records[{edge.from, edge.to}].weight = edge.weight();
  for (unsigned b = 0; b < resamples; ++b) {
    const RowWeights weights = resample(data.rows, data.weights, random_bits(seed, b));
    const Selection selection = learner.select(weights, learned.selection.sparsity);
    for (const auto& edge :
         edge_strengths(learner.refit(weights, selection.generators, learned.estimator).model))
      records[{edge.from, edge.to}].weights.push_back(edge.weight());
  }
  FrameRows<std::string, std::string, double, double, double, double> rows("from", "to", "weight",
                                                                           "frequency", "lower", "upper");
  for (auto& [ends, record] : records) {
    const double frequency = static_cast<double>(record.weights.size()) / resamples;
    record.weights.resize(resamples);  // an edge that was not selected weighs nothing
    std::ranges::sort(record.weights);
    rows.add(escaped_term(data.variables, {&ends.first, 1}), escaped_term(data.variables, {&ends.second, 1}),
             record.weight, frequency, quantile_of(record.weights, 0.025),
             quantile_of(record.weights, 0.975));
  }
  return rows.take();
}

}  // namespace hopfit
