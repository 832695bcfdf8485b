#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "estimate/equations/equation_check.hpp"

namespace hopfit {

struct Refined {
  std::vector<double> parameters;
  EquationCheck check;  ///< of those, with fresh chains

  template <class Archive>
  void transfer(Archive& archive) {
    archive(parameters, check);
  }
};

/// Moves `start` towards the solution of the equations, by stochastic gradient steps with a Sampler's
/// persistent chains (Younes 1989). The steps are taken in centred, variance-scaled features, with a length
/// of one over the top eigenvalue of their correlation matrix. After each round of them, the mean of its
/// later half is checked. It stops when the equations hold, or with the best of a few rounds.
/// It can be stopped and resumed.
Refined refine(Equations& equations, std::span<const double> start, std::uint64_t seed);

}  // namespace hopfit
