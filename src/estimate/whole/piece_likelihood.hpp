#pragma once

#include <optional>
#include <span>
#include <vector>

#include "estimate/ipf.hpp"
#include "estimate/solve.hpp"
#include "estimate/whole/conditional_sum.hpp"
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
  bool wants_influence = false;  ///< of the clusters, in place of the sandwich
};

/// A piece's full likelihood. Missing values are summed out, unless the options ask for Missing::kAvailable.
class PieceLikelihood final : public Likelihood {
 public:
  /// Keeps references to both. `complete` is set to the likelihood of complete or completed counts.
  PieceLikelihood(const PieceProblem& problem, RegionLikelihood& complete);
  PieceLikelihood(const PieceLikelihood&) = delete;
  PieceLikelihood& operator=(const PieceLikelihood&) = delete;

  void measure(Point& point, PaddedMatrix* information) override;
  bool is_concave() const override { return !gaps_; }
  const TermSet& terms() const override { return problem_.plan.terms(); }
  double total() const override { return complete_.counts().total(); }
  bool counts_rows_once() const override { return &complete_.counts() == &table.support(); }
  bool mark_empty_margins(std::vector<bool>& undetermined) override;
  void choose(View view) override;
  bool start(Objective& climbed, GaussianPrior* prior, Maximiser& maximiser, Point& point) override;

  MarginalTable table;
  std::vector<std::size_t> aliased;    ///< the parameters that the structural zeros leave nothing to describe
  std::vector<ImpossibleCells> empty;  ///< the generators' empty cells that those zeros do not explain
  std::vector<double> em_values;  ///< of the last start by EM: before it, after each round, and at its end

 private:
  void find_aliased_parameters();
  void start_by_em(Objective& climbed, GaussianPrior* prior, Maximiser& maximiser, Point& point);

  const PieceProblem& problem_;
  RegionLikelihood& complete_;
  std::optional<RegionPlan> face_;
  std::optional<ConditionalSum> gaps_;
  TableCounts completed_;  // by the latest E step
  View view_ = View::kPlain;
  std::vector<double> expected_;
};

}  // namespace hopfit
