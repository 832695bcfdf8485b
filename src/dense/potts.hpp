#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/columns.hpp"
#include "dense/potts_model.hpp"

// Potts models of aligned sequences. Each call uses the session's threads and ranks, and gives the same bytes
// on any number of them.
namespace hopfit {

/// A column for each site, in which a gap is a missing value.
Columns columns_of(const LetterMatrix& sequences);

/// For each sequence, how many agree with it at this share of the sites or more, itself included. Two gaps
/// agree.
std::vector<std::uint32_t> count_neighbours(const LetterMatrix& sequences, double identity);

struct PottsOptions {
  double field_ridge = 0.01;   ///< lambda_h, which must be positive
  double coupling_ridge = 16;  ///< lambda_J, likewise
  double tolerance = 0;        ///< the share of the objective that may be left to gain; 0 for the default
  int max_iterations = 0;      ///< 0 leaves it to the solver
};

struct PottsFit {
  PottsModel model;
  double objective = 0;
  int iterations = 0;
  bool converged = false;
};

/// Throws InputError if a fit needs more memory than is free.
void check_potts_memory(const LetterMatrix& sequences);

/// Minimises - sum_s w_s sum_i log p(x_si | the rest of s) + lambda_h |h|^2 + lambda_J sum_{i<j} |J_ij|^2.
PottsFit fit_potts(const LetterMatrix& sequences, std::span<const double> weights,
                   const PottsOptions& options);

struct PottsRefinement {
  int iterations = 0;
  /// Of the pairs' covariances, between fresh draws from the refined model and the weighted sequences.
  double correlation = 0;
};

/// Boltzmann learning: moves the model until its draws have the weighted sequences' frequencies of letters
/// and of pairs of letters.
PottsRefinement refine_potts(const LetterMatrix& sequences, std::span<const double> weights,
                             std::uint64_t seed, PottsModel& model);

struct PottsMixing {
  int sweeps = 0;
  bool mixed = false;  ///< if not, chains still remember their start after the most sweeps that are tried
};

/// How many Gibbs sweeps a chain needs to forget a uniformly drawn start.
PottsMixing measure_mixing(const PottsModel& model, std::uint64_t seed);

/// Independent draws, each the end of such a chain. 0 sweeps are those of measure_mixing().
LetterMatrix sample_potts(const PottsModel& model, std::size_t rows, std::uint64_t seed, int sweeps = 0);

}  // namespace hopfit
