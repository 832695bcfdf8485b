#pragma once

#include <optional>
#include <vector>

#include "inference/sampling/model_sampler.hpp"
#include "model/coding.hpp"

// Sampling answers about a model whose junction tree does not fit.
namespace hopfit {

struct SampledBeliefs {
  Frequencies marginals;
  double std_error = 0;         ///< of any one marginal, at most
  bool reliable = false;        ///< the chains mixed, and every mode has its share
  std::optional<double> log_z;  ///< absent when a few chains carry all the weight
};

/// The marginals of 512 chains, and log Z by annealed importance sampling (Neal 2001). `prepared` is of
/// `model`.
SampledBeliefs sample_beliefs(const Distribution& model, const ModelSampler& prepared);

/// The most probable state that simulated annealing of 512 chains finds.
std::vector<Level> anneal_to_a_mode(ModelSampler& prepared);

}  // namespace hopfit
