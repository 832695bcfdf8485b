#pragma once

#include <optional>
#include <span>
#include <vector>

#include "estimate/ipf.hpp"
#include "estimate/whole/piece_likelihood.hpp"
#include "hopfit/options.hpp"

namespace hopfit {

/// A model small enough to be one region, and its data, all in its own numbering.
struct PieceProblem {
  const RegionPlan& plan;  ///< with the structural zeros
  const RegionShape& shape;
  std::span<const ImpossibleCells> zeros;
  std::vector<Column> columns;
  const Weighting& weighting;
  std::vector<std::uint32_t> degrees;  ///< in the whole model
  const EstimatorOptions& options;
  WeakPrior weak_prior = WeakPrior::kWhereUndetermined;
};

/// A piece's table and likelihood, and the place that the climbing has reached. Missing values are summed
/// out, unless the options ask for Missing::kAvailable.
struct PieceSolver {
  /// Keeps a reference to `piece`.
  explicit PieceSolver(const PieceProblem& piece);
  PieceSolver(const PieceSolver&) = delete;
  PieceSolver& operator=(const PieceSolver&) = delete;

  std::size_t size() const { return undetermined.size(); }
  bool has_information() const { return problem.plan.size.forms_information(); }
  const TableCounts& counts() const { return gaps ? completed : table.counts; }

  /// Evaluates a first guess for the counts last chosen.
  void start();
  /// From the start. Returns whether it reached a maximum whose curvature is above `floor`.
  bool climb(GaussianPrior* prior, int informations, double floor);
  /// From the information last factored.
  std::vector<double> inverse_information();

  const PieceProblem& problem;
  MarginalTable table;
  std::optional<ConditionalSum> gaps;
  TableCounts completed;  ///< by the latest E step
  PieceLikelihood likelihood;
  ProportionalFitter ipf;
  Maximiser maximiser;
  Point point;
  bool converged = false;
  std::vector<double> variances;  ///< NaN where there is none
  std::vector<bool> undetermined;
  std::vector<double> em_values;
};

}  // namespace hopfit
