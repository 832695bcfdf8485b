#pragma once

#include "inference/exact_inference.hpp"
#include "model/factors.hpp"

namespace hopfit {

struct LoopyBeliefs : Beliefs {
  bool converged = false;
  int iterations = 0;
};

/// Loopy belief propagation from uniform messages, until no message moves by `tolerance`. log_z is the Bethe
/// approximation. It is exact on a tree. On a loopy graph with strong couplings it can converge to
/// marginals that are grossly wrong, so check it against sampling.
LoopyBeliefs propagate_beliefs(const Factors& factors, double tolerance = 1e-9, int max_iterations = 1000);

}  // namespace hopfit
