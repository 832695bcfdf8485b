#pragma once

#include "estimate/missing.hpp"
#include "fit/fit_job.hpp"
#include "inference/missing/missing_draws.hpp"

namespace hopfit {

/// A chain of completions of the missing values, each drawn given the observed ones.
class Completions {
 public:
  /// Keeps a reference to `context`.
  explicit Completions(const FitContext& context);
  /// Draws the next under these parameters. Valid until the next call.
  const Dataset& next(std::span<const double> parameters);
  /// Draws the first, as if the variables were independent.
  const Dataset& first();
  /// The same for every completion.
  const Weighting& weighting() const { return weighting_; }
  /// The rows that are completed.
  const ObservedRows& observed() const { return observed_; }

 private:
  const FitContext& context_;
  Dataset completed_;
  Weighting weighting_;
  ObservedRows observed_;
  MissingDraws draws_;
  std::uint64_t round_ = 0;
};

/// Stochastic EM around the local fits, each of which sums out its interior's missing values.
Estimates fit_by_stochastic_em(const FitContext& context, FitJob& job, Session& session);

}  // namespace hopfit
