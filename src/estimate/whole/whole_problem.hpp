#pragma once

#include <span>
#include <vector>

#include "data/margins.hpp"
#include "estimate/merge.hpp"

namespace hopfit {

/// A whole model with its data.
struct WholeProblem {
  const TermSet& terms;
  const Graph& graph;
  const Dataset& data;
  const Weighting& weighting;
  const ColumnSummary& summary;
  const EstimatorOptions& options;
  std::span<const ImpossibleCells> zeros{};
  Columns columns = data.load_all();
  WeakPrior weak_prior = WeakPrior::kWhereUndetermined;

  /// Only a column with a missing value in a row that counts has_missing.
  std::vector<Column> columns_of(std::span<const VariableId> variables) const;
  std::vector<std::uint32_t> degrees_of(std::span<const VariableId> variables) const;

  /// The prior of the options' ridge, or the default one. It refers to `uniform`.
  GaussianPrior prior(const Frequencies& uniform) const;
  /// Estimates of zero without errors, which are `boundary` if they rest on an empty cell of a margin.
  Estimates blank_estimates() const;
  /// Describes a fit of all terms at once as each vertex's region.
  void record_outcome(PriorUse prior, int iterations, Estimates& estimates) const;
};

}  // namespace hopfit
