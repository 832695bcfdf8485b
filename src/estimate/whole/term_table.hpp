#pragma once

#include <span>
#include <vector>

#include "model/coding.hpp"

namespace hopfit {

/// Moves between a term's full table and the parameters of the term and its subterms. Lists by parameter
/// have one more entry at the end, for the all-baseline cell: the total, or the intercept.
class TermTable {
 public:
  /// Keeps a reference to `terms`.
  TermTable(const TermSet& terms, TermId term);

  /// By cell, as cell_parameters() gives them.
  std::span<const std::size_t> parameters() const { return parameters_; }

  /// The table of counts, from those of all parameters' features.
  std::vector<double> margin(std::span<const double> feature_counts) const;
  /// The inverse of margin().
  void set_features(std::vector<double> counts, std::span<double> feature_counts) const;
  /// Sums a table over one of its variables.
  std::vector<double> sum_out(std::span<const double> table, VariableId variable) const;

  /// Adds `power` times the saturated model's estimates. An empty cell counts as 1.
  void add_estimates(std::vector<double> counts, double power, std::span<double> estimates) const;
  /// Likewise from the logarithms of the counts, which it overwrites.
  void add_contrasts(std::vector<double>& logs, double power, std::span<double> estimates) const;
  /// Their variances, by cell.
  std::vector<double> variances(std::vector<double> counts) const;

 private:
  const TermSet& terms_;
  TermId term_;
  std::vector<std::size_t> parameters_;
};

/// The sum of n log(n / total) over some counts: the saturated model's log-likelihood.
double saturated_log_likelihood(std::span<const double> counts);

}  // namespace hopfit
