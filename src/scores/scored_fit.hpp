#pragma once

#include <optional>

#include "estimate/merge.hpp"
#include "estimate/whole/supremum.hpp"
#include "estimate/whole/whole_problem.hpp"
#include "region/region_chooser.hpp"
#include "scores/basis.hpp"

// The estimators of a model with scores. They run on the master's threads.
namespace hopfit {

/// Estimates of the coefficients, then of the raw coefficients, and then of the model's parameters.
struct ScoredFit {
  enum class Part : std::uint8_t { kCoefficients, kRaw, kParameters };

  Estimates part(const ScoreBasis& basis, Part which) const;
  /// Sets all three parts' values, and leaves their errors and statuses.
  void move_to(const ScoreBasis& basis, std::span<const double> coefficients);

  Estimates all;
  std::optional<Supremum> supremum{};  ///< if the full likelihood was maximised
};

/// Roughly, for kExactOperationsPerSecond; infinite if it is out of reach.
double scored_exact_operations(const WholeProblem& problem, const ScoreBasis& basis);
/// The maximum of the full likelihood, with missing values summed out. The default keeps its prior on thin
/// data.
ScoredFit fit_scores_exactly(const WholeProblem& problem, const ScoreBasis& basis);

/// Fits each variable given its neighbours, on the rows that have them all, and merges the estimates by
/// their precisions. The errors are the sandwich's, for the merged estimates.
///
/// If `regions` has each varying variable's, those are fitted instead, and the errors come from their
/// information. With weights or clusters they are still the first fit's, which is a little less precise.
ScoredFit fit_scores_by_vertex(const WholeProblem& problem, const ScoreBasis& basis,
                               std::span<const Region> regions);
/// The same inside stochastic EM.
ScoredFit fit_scores_by_em(const WholeProblem& problem, const ScoreBasis& basis,
                           std::span<const Region> regions);
/// The maximum of the sum of those conditional log-likelihoods, without errors.
ScoredFit fit_scores_jointly(const WholeProblem& problem, const ScoreBasis& basis);

}  // namespace hopfit
