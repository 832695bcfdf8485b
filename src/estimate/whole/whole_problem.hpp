#pragma once

#include <span>
#include <vector>

#include "data/margins.hpp"
#include "estimate/merge.hpp"
#include "model/parcel.hpp"

namespace hopfit {

/// The part of a WholeProblem from which any rank can tabulate a region.
struct LentProblem {
  Lent<TermSet> terms;
  Lent<Graph> graph;
  Lent<Weighting> weighting;
  Lent<Columns> columns;
  Lent<std::vector<bool>> has_missing;

  /// Only a column with a missing value in a row that counts has_missing.
  std::vector<Column> columns_of(std::span<const VariableId> variables) const;
  std::vector<std::uint32_t> degrees_of(std::span<const VariableId> variables) const;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(terms, graph, weighting, columns, has_missing);
  }
};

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

  LentProblem lent() const { return {terms, graph, weighting, columns, summary.has_missing}; }
  std::vector<Column> columns_of(std::span<const VariableId> variables) const {
    return lent().columns_of(variables);
  }

  /// The prior of the options' ridge, or the default one. It refers to `uniform`.
  GaussianPrior prior(const Frequencies& uniform) const;
  /// Estimates of zero without errors, which are `boundary` if they rest on an empty cell of a margin.
  Estimates blank_estimates() const;
  /// Describes a fit of all terms at once as each vertex's region.
  void record_outcome(PriorUse prior, int iterations, Estimates& estimates) const;
};

}  // namespace hopfit
