#pragma once

#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "estimate/cholesky.hpp"
#include "estimate/whole/submodel.hpp"

namespace hopfit {

/// The sum of count * log Z(interior | buffer) over the patterns of many regions that share one model's
/// parameters: the variables of a pseudo-likelihood, or the gaps in incomplete rows.
class ConditionalSum {
 public:
  /// Keeps a reference to `terms`.
  explicit ConditionalSum(const TermSet& terms) : terms_(terms), observed_(terms.parameter_count()) {}

  /// `columns` and `impossible` follow the region's own numbering.
  void add(const Submodel& region, std::span<const ImpossibleCells> impossible,
           std::span<const Column> columns, const Weighting& weighting);

  /// Each feature's count, summed over the regions.
  std::span<const double> observed() const { return observed_; }
  /// Returns the sum, and sets `expected` to its gradient.
  double expect(std::span<const double> parameters, std::vector<double>& expected) const;
  /// Adds `sign` times its second derivatives to the matrix's upper triangle.
  void add_covariance(std::span<const double> parameters, double sign, PaddedMatrix& matrix) const;

 private:
  struct Block {
    const RegionPlan* plan;
    MarginalTable table;
  };

  void gather(std::size_t block, std::span<const double> parameters, std::vector<double>& own) const;

  const TermSet& terms_;
  std::unordered_map<RegionShape, RegionPlan, RegionShape::Hash> shared_plans_;
  std::deque<RegionPlan> plans_with_zeros_;
  Tabulator tabulator_;
  std::vector<Block> blocks_;
  Ragged<std::size_t> parameters_;  // by block
  std::vector<double> observed_;
};

}  // namespace hopfit
