#include "learn/learn_bootstrap.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "inference/random.hpp"
#include "io/csv/csv_writer.hpp"
#include "model/edges.hpp"
#include "structure/resample.hpp"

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

void write_bootstrap(const Learner& learner, const LearnedModel& learned, unsigned resamples,
                     std::uint64_t seed, const std::filesystem::path& path) {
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
  const std::vector rows(records.begin(), records.end());
  write_csv(path, "from,to,weight,frequency,lower,upper", rows.size(),
            [&](CsvText& csv, std::size_t first, std::size_t last) {
              for (const auto& [ends, record] : std::span(rows).subspan(first, last - first)) {
                std::vector<double> weights = record.weights;
                weights.resize(resamples);  // an edge that was not selected weighs nothing
                std::ranges::sort(weights);
                csv.name(data.variables[ends.first].name)
                    .name(data.variables[ends.second].name)
                    .number(record.weight);
                csv.number(static_cast<double>(record.weights.size()) / resamples);
                csv.number(quantile_of(weights, 0.025)).number(quantile_of(weights, 0.975)).end_row();
              }
            });
}

}  // namespace hopfit
