#pragma once

#include <vector>

#include "estimate/region_fit.hpp"
#include "estimate/whole/cluster_influence.hpp"
#include "estimate/whole/piece_likelihood.hpp"
#include "estimate/whole/supremum.hpp"

namespace hopfit {

struct PieceFit {
  Supremum supremum;
  std::vector<double> parameters;
  std::vector<double> variances;  ///< NaN where there is none
  std::vector<Status> statuses;
  std::vector<double> fitted_features;  ///< each feature's expected count, and then the total
  std::vector<double> em_values;        ///< as PieceLikelihood gives them
  ClusterInfluence influence;           ///< if it is not empty, the variances are still the ordinary ones
  RegionOutcome outcome;
  bool prior_on_all = false;  ///< there is no maximum, and the determined parameters could not be told apart

  template <class Archive>
  void transfer(Archive& archive) {
    archive(supremum, parameters, variances, statuses, fitted_features, em_values, influence, outcome,
            prior_on_all);
  }
};

/// Where there is no maximum, the determined parameters get their limits and the prior places only the rest.
PieceFit fit_piece(const PieceProblem& problem);

}  // namespace hopfit
