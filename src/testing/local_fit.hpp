#pragma once

#include <numeric>
#include <random>
#include <set>

#include "data/margins.hpp"
#include "estimate/merge.hpp"
#include "testing/enumerated_model.hpp"

// Small fits on one thread, and the random problems to try them on.
namespace hopfit::testing {

using Rows = std::vector<std::vector<Level>>;

/// A ring with random chords and triples, and two or three levels a variable.
inline Distribution random_ring_model(VariableId size, int chords, int triples, double strength,
                                      unsigned seed) {
  std::mt19937 random(seed);
  const auto any = [&] { return static_cast<VariableId>(random() % size); };
  std::vector<std::uint32_t> levels;
  Generators generators;
  for (VariableId v = 0; v < size; ++v) {
    levels.push_back(random() % 3 == 0 ? 3 : 2);
    generators.push_back({v, (v + 1) % size});
  }
  for (int i = 0; i < chords; ++i) generators.push_back({any(), any()});
  for (int i = 0; i < triples; ++i) {
    const VariableId v = any();
    generators.push_back({v, (v + 1) % size, (v + 2) % size});
  }
  return random_model(levels, generators, strength, seed);
}

inline Rows draw_rows(const Enumeration& all, std::size_t count, std::mt19937& random) {
  std::discrete_distribution<std::size_t> state(all.probabilities.begin(), all.probabilities.end());
  Rows rows(count);
  for (auto& row : rows) row = all.states[state(random)];
  return rows;
}

struct LocalProblem {
  LocalProblem(const Distribution& model, const Rows& rows, RowWeights weights,
               const EstimatorOptions& estimator)
      : options{estimator},
        columns(pack(model, rows)),
        data{model.variables, rows.size(), std::move(weights), std::make_shared<ColumnsInMemory>(columns)},
        weighting(rows.size(), data.weights),
        summary(summarise_columns(data, weighting)),
        graph(model.terms),
        rules{model.terms,
              graph,
              model.variables,
              summary.has_missing,
              options.method == Method::kPseudo ? 0 : options.hops,
              weighting.observations,
              Budget(options.budget, weighting.observations)} {}

  static Columns pack(const Distribution& model, const Rows& rows) {
    Columns packed(rows.size());
    std::vector<Level> values(rows.size());
    for (VariableId v = 0; v < model.variables.size(); ++v) {
      for (std::size_t r = 0; r < rows.size(); ++r) values[r] = rows[r][v];
      packed.add(model.terms.levels(v), values);
    }
    return packed;
  }

  RegionBatch plan(std::span<const VariableId> vertices) const {
    return BatchPlanner(rules, summary.frequencies).plan(vertices);
  }

  BatchEstimates fit_vertices(std::span<const VariableId> vertices) const {
    const RegionBatch batch = plan(vertices);
    return fit_batch(batch, columns.select(batch.variables), weighting, options);
  }

  Estimates fit() const {
    std::vector<VariableId> all(graph.size());
    std::iota(all.begin(), all.end(), 0);
    Merger merger(rules.terms, summary.frequencies, options.merge);
    merger.add(fit_vertices(all));
    return merger.finish();
  }

  RegionOptions options;
  Columns columns;
  Dataset data;
  Weighting weighting;
  ColumnSummary summary;
  Graph graph;
  RegionRules rules;
};

/// The textbook estimator with this radius, or the pseudo-likelihood for 0, in baseline coding.
inline EstimatorOptions textbook(int hops) {
  return {.method = hops == 0 ? Method::kPseudo : Method::kHops,
          .hops = hops,
          .merge = Merge::kMean,
          .budget = 1e3};
}

}  // namespace hopfit::testing
