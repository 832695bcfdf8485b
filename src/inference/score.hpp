#pragma once

#include <cstdint>
#include <vector>

#include "data/columns.hpp"
#include "model/distribution.hpp"

namespace hopfit {

/// One number a row, in nats; minus infinity for a row that the model rules out.
struct RowScores {
  /// The sum over the row's observed variables of log p(x_v | its other observed values). It is exact, except
  /// beside many missing values that adjoin, where it is a seeded Monte Carlo estimate.
  std::vector<double> pseudo_log_likelihood;
  /// log p(the row's observed values). Empty if the junction tree does not fit.
  std::vector<double> log_likelihood;
  std::size_t incomplete_rows = 0;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(pseudo_log_likelihood, log_likelihood, incomplete_rows);
  }
};

/// Column v of `data` holds the model's variable v, in the model's levels.
/// If they are the run's whole job, the scores go into its checkpoint.
RowScores score_rows(const Distribution& model, const Columns& data, double max_cells, std::uint64_t seed,
                     bool is_whole_job = false);

}  // namespace hopfit
