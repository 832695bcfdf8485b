#pragma once

#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "estimate/cholesky.hpp"
#include "estimate/whole/submodel.hpp"

namespace hopfit {

/// Where some regions' parameters lie among the model's. A *spread* vector lists the regions' own, end to
/// end.
struct RegionSpread {
  Ragged<std::size_t> parameters;  ///< by region
  std::vector<double> observed;    ///< spread: each feature's count
  double seconds = 0;              ///< roughly, for their moments

  std::vector<double> gather(std::span<const double> all) const;
  void add_to(std::span<const double> spread, std::span<double> all) const;
  /// Adds `sign` times one region's upper triangle, row after row, to the matrix's.
  void add_triangle(std::size_t region, std::span<const double> triangle, double sign,
                    PaddedMatrix& matrix) const;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(parameters, observed, seconds);
  }
};

/// Kept apart by region, so that the order of their sums does not depend on who found them.
struct RegionMoments {
  std::vector<double> logs;      ///< each region's sum of count * log Z
  std::vector<double> expected;  ///< spread: its gradient

  template <class Archive>
  void transfer(Archive& archive) {
    archive(logs, expected);
  }
};

/// The sum of count * log Z(interior | buffer) over the patterns of many regions that share one model's
/// parameters: the variables of a pseudo-likelihood, or the gaps in incomplete rows.
class ConditionalSum {
 public:
  /// Keeps a reference to `terms`.
  explicit ConditionalSum(const TermSet& terms) : terms_(terms) {}

  /// `columns` and `impossible` follow the region's own numbering.
  void add(const Submodel& region, std::span<const ImpossibleCells> impossible,
           std::span<const Column> columns, const Weighting& weighting, Tabulator& tabulator);

  /// Returns the sum, and sets `expected` to its gradient.
  double expect(std::span<const double> parameters, std::vector<double>& expected) const;
  /// Adds `sign` times its second derivatives to the matrix's upper triangle.
  void add_covariance(std::span<const double> parameters, double sign, PaddedMatrix& matrix) const;

  // The parts of those, for a sum that goes on elsewhere. `own` parameters are spread.
  const RegionSpread& spread() const { return spread_; }
  RegionMoments moments_at(std::span<const double> own) const;
  std::vector<double> triangle_at(std::size_t region, std::span<const double> own,
                                  ConditionalMoments& moments) const;

 private:
  struct Block {
    const RegionPlan* plan;
    MarginalTable table;
  };

  const TermSet& terms_;
  std::unordered_map<RegionShape, RegionPlan, RegionShape::Hash> shared_plans_;
  std::deque<RegionPlan> plans_with_zeros_;
  std::vector<Block> blocks_;
  RegionSpread spread_;
};

}  // namespace hopfit
