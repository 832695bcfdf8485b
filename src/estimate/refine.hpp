#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/weighting.hpp"
#include "model/coding.hpp"

namespace hopfit {

struct RefineOptions {
  bool prior = false;  ///< penalise the likelihood by GaussianPrior
  double ridge = 0;    ///< that prior's strength; zero gives its default
  std::uint64_t seed = 1;
  double main_ridge = 0;
};

/// Moves `start` towards the maximum of the full likelihood, by stochastic gradient steps with persistent
/// Gibbs chains (Younes 1989), and returns the mean of the later steps. Missing values are drawn afresh as it
/// goes. The steps are taken in centred, variance-scaled features, with a length of one over the top
/// eigenvalue of their correlation matrix. `frequencies` are the data's.
std::vector<double> refine(const TermSet& terms, std::span<const double> start, const Dataset& data,
                           const Weighting& weighting, const Frequencies& frequencies,
                           const RefineOptions& options);

}  // namespace hopfit
