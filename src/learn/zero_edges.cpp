#include "learn/zero_edges.hpp"

#include <algorithm>
#include <cmath>

#include "inference/score.hpp"
#include "structure/evidence.hpp"

namespace hopfit {
namespace {

struct ScoredFit {
  std::vector<double> log_likelihoods;  // by row
  double free_parameters;
};

ScoredFit fit_with(const Learner& learner, Generators generators, std::span<const RankedTerm> edges) {
  for (const RankedTerm& edge : edges) generators.push_back(edge.term());
  const Distribution model = learner.refit(generators, learner.options().estimator).model;
  const auto aliased = static_cast<std::size_t>(std::ranges::count(model.statuses, Status::kAliased));
  return {score_rows(model, learner.columns(), HUGE_VAL, 0).log_likelihood,
          static_cast<double>(model.parameters.size() - aliased)};
}

double evidence_for(const ScoredFit& larger, const ScoredFit& smaller, const Dataset& data) {
  const Weighting weighting(data.rows, data.weights);
  const DesignEffect design_effect(data.rows, data.weights);
  std::vector<double> gains(data.rows);
  std::ranges::transform(larger.log_likelihoods, smaller.log_likelihoods, gains.begin(), std::minus());
  const double ratio = 2 * weighting.total() * weighting.mean(gains);
  return evidence_of(ratio / design_effect.of(gains, weighting.used.data()),
                     larger.free_parameters - smaller.free_parameters, design_effect.degrees_of_freedom());
}

std::vector<RankedTerm> open_zero_edges(const Learner& learner) {
  const std::size_t size = learner.columns().size();
  Generators sets;
  for (const ImpossibleCells& cells : learner.zeros()) sets.push_back(cells.variables);
  const Graph joined(size, sets);
  const Graph required(size, learner.rules().required);
  const Graph forbidden(size, learner.rules().forbidden);
  std::vector<RankedTerm> edges;
  for (VariableId a = 0; a < size; ++a) {
    for (const VariableId b : joined.neighbours(a)) {
      if (a < b && !std::ranges::binary_search(required.neighbours(a), b) &&
          !std::ranges::binary_search(forbidden.neighbours(a), b))
        edges.push_back(edge_between(a, b));
    }
  }
  return edges;
}

}  // namespace

// The weakest leaves, and the others are tested again, until all pass.
void select_zero_edges(const Learner& learner, Selection& selection) {
  const double threshold = selection.sparsity.threshold.value_or(0);
  std::vector<RankedTerm> edges = open_zero_edges(learner);
  while (!edges.empty()) {
    const ScoredFit with_all = fit_with(learner, selection.generators, edges);
    for (std::size_t e = 0; e < edges.size(); ++e) {
      std::vector<RankedTerm> others = edges;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(e));
      edges[e].evidence =
          evidence_for(with_all, fit_with(learner, selection.generators, others), learner.data());
    }
    const auto weakest = std::ranges::min_element(edges, {}, &RankedTerm::evidence);
    if (weakest->evidence >= threshold) break;
    edges.erase(weakest);
  }
  add_ranked(edges, selection.ranked);
  selection.generators = choose_terms(selection.ranked, threshold, learner.rules(), learner.columns().size());
}

}  // namespace hopfit
