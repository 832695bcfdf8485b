#pragma once

#include <span>
#include <vector>

#include "estimate/region_fit.hpp"

namespace hopfit {

/// A model's components, cut into compact parts of at most 256 variables. A fault in one part is then not
/// lost in the noise of the others.
struct GraphParts {
  /// Leaves out the components in which no region has a buffer, unless `regions` is empty.
  GraphParts(const TermSet& terms, std::span<const RegionOutcome> regions);

  bool contains(VariableId v) const;
  /// For each part, the sum of parameter times mean over the terms that touch it.
  std::vector<double> sums_by_part(const TermSet& terms, std::span<const double> parameters,
                                   std::span<const double> means) const;
  /// Marks all of a component's variables if any is marked.
  void spread_through_components(std::vector<bool>& marks) const;

  Ragged<VariableId> members;

 private:
  Ragged<VariableId> components_;
  std::vector<std::uint32_t> part_of_;
};

}  // namespace hopfit
