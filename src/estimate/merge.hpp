#pragma once

#include <vector>

#include "estimate/batch_fit.hpp"

namespace hopfit {

/// Estimates of a whole model, laid out by its terms, and how each vertex's region went.
struct Estimates {
  std::vector<double> parameters, std_errors;
  std::vector<Status> statuses;
  std::vector<RegionOutcome> regions;  ///< by variable; a constant one has an empty interior
  int em_rounds = 0;
  double em_noise = 0;  ///< the largest Monte Carlo error that they left, in standard errors

  /// Whether any region was fitted under a prior.
  bool used_prior() const;
};

/// Merges the regions' estimates in one pass. A term's come from the regions of its own variables, and only
/// from those with the best status: a region that does not determine it has no say if another does.
///
/// The regions share their data, so a standard error is the weighted mean of theirs, and no smaller.
class Merger {
 public:
  /// Keeps references to `terms` and `frequencies`.
  Merger(const TermSet& terms, const Frequencies& frequencies, Merge rule);

  /// The order of the batches decides the rounding.
  void add(const BatchEstimates& batch);
  Estimates finish();

 private:
  double weight_of(const TermEstimate& estimate) const;

  const TermSet& terms_;
  const Frequencies& frequencies_;
  Merge rule_;
  std::vector<double> weights_;  // by term: the sum so far, or for a rule that picks one region the best
  std::vector<Status> best_statuses_;  // by term
  Estimates merged_;
};

}  // namespace hopfit
