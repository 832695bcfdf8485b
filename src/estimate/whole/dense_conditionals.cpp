#include "estimate/whole/dense_conditionals.hpp"

#include <algorithm>
#include <array>

#include "dense/pairwise.hpp"
#include "estimate/whole/submodel.hpp"
#include "region/cost_model.hpp"

namespace hopfit {
namespace {

PairwisePenalty penalty_of(const TermSet& terms, std::span<const VariableId> sites,
                           const GaussianPrior* prior) {
  const auto strength = [&](TermId term) { return prior != nullptr ? prior->strength(term) : 0; };
  PairwisePenalty penalty{.field_strength = strength(0),
                          .has_heavy_tails = prior != nullptr && prior->has_heavy_tails()};
  penalty.pair_strengths.assign(sites.size() * (sites.size() - 1) / 2, PairwisePenalty::kAbsent);
  std::vector<std::size_t> site_of(terms.variable_count());
  for (std::size_t site = 0; site < sites.size(); ++site) site_of[sites[site]] = site;
  for (TermId t = 0; t < terms.size(); ++t) {
    if (terms[t].size() == 1) {
      penalty.field_strength = strength(t);
    } else {
      penalty.pair_strengths[PairwisePenalty::index(site_of[terms[t][0]], site_of[terms[t][1]])] =
          strength(t);
    }
  }
  return penalty;
}

PairwiseProblem pairwise_problem(const WholeProblem& problem, std::span<const VariableId> sites,
                                 const GaussianPrior* prior) {
  PairwiseProblem pairwise{{.frequencies = {},
                            .has_missing = std::vector(sites.size(), false),
                            .rows = problem.data.rows,
                            .total_weight = problem.weighting.total(),
                            .sums_to_zero = true,
                            .penalty = penalty_of(problem.terms, sites, prior)},
                           problem.columns.select(sites),
                           problem.weighting.weights};
  for (const VariableId v : sites) pairwise.design.frequencies.push_back(problem.summary.frequencies[v]);
  return pairwise;
}

// Adds a term's full table to its parameters and its variables' main effects, in baseline coding.
void add_table(const TermSet& terms, TermId term, std::span<const double> table,
               std::span<double> parameters) {
  const std::size_t columns = terms.levels(terms[term][1]);
  const auto first = parameters.subspan(terms.offset(terms.without(term, 1)));
  const auto second = parameters.subspan(terms.offset(terms.without(term, 0)));
  auto own = parameters.subspan(terms.offset(term)).begin();
  for (std::size_t b = 1; b < columns; ++b) second[b - 1] += table[b] - table[0];
  for (std::size_t a = 1; a * columns < table.size(); ++a) {
    const double edge = table[a * columns] - table[0];
    first[a - 1] += edge;
    for (std::size_t b = 1; b < columns; ++b) *own++ = table[a * columns + b] - table[b] - edge;
  }
}

}  // namespace

bool suits_dense_kernel(const WholeProblem& problem) {
  constexpr double kLeastDensity = 0.33;  // about where the two kernels are equally quick
  const TermSet& terms = problem.terms;
  if (terms.parameter_count() <= kMaxInformationSize || !problem.zeros.empty() || terms.has_higher_order())
    return false;
  double features = 0;
  for (const VariableId v : varying_variables(terms)) {
    if (problem.summary.has_missing[v] || terms.levels(v) > PairwiseDesign::kMostLevels) return false;
    features += terms.levels(v) - 1;
  }
  return static_cast<double>(terms.parameter_count()) >= kLeastDensity * features * features / 2;
}

Climb climb_dense_conditionals(const WholeProblem& problem, const GaussianPrior* prior, const StopRule& stop,
                               std::vector<double>& parameters) {
  const TermSet& terms = problem.terms;
  const std::vector<VariableId> sites = varying_variables(terms);
  // A larger coefficient implies a parameter that no finite maximum is taken to have.
  const double runaway =
      prior != nullptr ? HUGE_VAL : kImplausibleParameter * std::ranges::max(terms.levels());
  parameters.assign(terms.parameter_count(), 0);
  const PairwiseFit fit = fit_pairwise<double>(
      pairwise_problem(problem, sites, prior),
      {.largest_step = stop.linear_tolerance(),
       .max_steps = stop.max_steps > 0 ? stop.max_steps : kMaxClimbingSteps,
       .runaway = runaway},
      [&](std::size_t i, std::size_t j, std::span<const double> table) {
        if (const TermId term = terms.find(std::array{sites[i], sites[j]}); term != kNoTerm)
          add_table(terms, term, table, parameters);
      });
  for (std::size_t site = 0; site < sites.size(); ++site) {
    const auto field = fit.fields[site];
    double* const own = &parameters[terms.offset(terms.find(std::array{sites[site]}))];
    for (std::size_t a = 1; a < field.size(); ++a) own[a - 1] += field[a] - field[0];
  }
  return {fit.converged, !fit.converged && stop.max_steps > 0 && fit.steps >= stop.max_steps, fit.steps};
}

}  // namespace hopfit
