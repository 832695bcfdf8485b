#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/coding.hpp"
#include "model/model.hpp"

// Sampling answers about a model whose junction tree does not fit. `evidence` is empty, or has each
// variable's level, with kMissingLevel for the free ones.
namespace hopfit {

struct SampledBeliefs {
  Frequencies marginals;
  double std_error = 0;         ///< of any one marginal, at most
  bool reliable = false;        ///< the chains mixed, or the annealing weights make up for it
  std::optional<double> log_z;  ///< absent when a few chains carry all the weight
};

/// Annealed importance sampling (Neal 2001) for log Z, and then Gibbs sweeps for the marginals. Where the
/// chains do not mix, the annealing weights set the shares of the modes that they are caught in.
SampledBeliefs sample_beliefs(const Model& model, std::span<const Level> evidence, std::uint64_t seed);

/// The most probable state that simulated annealing of 512 chains finds.
std::vector<Level> anneal_to_a_mode(const Model& model, std::span<const Level> evidence, std::uint64_t seed);

}  // namespace hopfit
