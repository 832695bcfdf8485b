#pragma once

#include <span>
#include <vector>

#include "estimate/region_fit.hpp"
#include "region/region_batch.hpp"

namespace hopfit {

/// One region's word on one term.
struct TermEstimate {
  TermId term;
  Status status;             ///< the worst among its parameters
  std::uint8_t owners;       ///< how many of its variables own this region
  std::uint8_t first_owner;  ///< the position of the first of them in the term
  std::uint8_t padding;      ///< so that a checkpoint holds no stray byte
  /// The determinant of its covariance block to the power -1 / size, which no relabelling changes.
  double precision;
};

/// What a batch's regions say of their own terms. The lists by parameter follow `terms`.
struct BatchEstimates {
  std::vector<VariableId> vertices;
  std::vector<RegionOutcome> outcomes;  ///< in step with `vertices`
  std::vector<TermEstimate> terms;
  std::vector<double> estimates;   ///< centred for Merge::kWeighted, otherwise in baseline coding
  std::vector<double> std_errors;  ///< in baseline coding
  std::vector<Status> statuses;
  /// If wanted, for each region in the order of fitting: all its parameters, or none if they are no place to
  /// start from. If its errors are costly, they follow, and then its terms' precisions.
  Ragged<float> ends;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(vertices, outcomes, terms, estimates, std_errors, statuses, ends);
  }
};

// Here `columns` are those of batch.variables. Under EM they are a completion of `observed`, which is
// otherwise empty. Each thread keeps its own plans and memory between calls.

std::vector<RegionTables> tabulate_batch(const RegionBatch& batch, const Columns& columns,
                                         const Weighting& weighting, const Columns& observed = {});
BatchEstimates fit_batch(const RegionBatch& batch, std::span<const RegionTables> tables,
                         const RegionOptions& options);
/// Gives the same bytes as the two steps above, without holding all the tables.
BatchEstimates fit_batch(const RegionBatch& batch, const Columns& columns, const Weighting& weighting,
                         const RegionOptions& options, const Columns& observed = {});

}  // namespace hopfit
