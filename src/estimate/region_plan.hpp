#pragma once

#include <unordered_map>
#include <vector>

#include <array>
#include "estimate/stack/stack_plan.hpp"
#include "inference/conditional/conditional_moments.hpp"
#include "inference/star/plan.hpp"
#include "model/coding.hpp"
#include "model/graph.hpp"
#include "region/region_batch.hpp"

namespace hopfit {

/// By term: its power in the junction-tree formula, p = product of margins to these powers.
std::vector<double> counting_numbers_of(const TermSet& terms);

/// All that regions of one shape share. For one thread at a time.
///
/// Its terms are closed under subsets: first the buffer's own, last those that hold an owner. A region's
/// vectors have an entry for every parameter. The buffer's stay zero, since conditioning removes them.
struct RegionPlan {
  explicit RegionPlan(const RegionShape& shape, std::span<const ImpossibleCells> ruled_out = {});

  const TermSet& terms() const { return model.terms; }
  TermId first_term() const { return model.plan.first_term; }
  std::size_t first_parameter() const { return model.plan.first_parameter; }
  std::size_t first_own_parameter() const { return terms().offset(first_own_term); }
  std::size_t own_parameter_count() const { return terms().parameter_count() - first_own_parameter(); }
  bool has_buffer() const { return first_term() > 0; }

  /// Null if the region is not one. Made on first use.
  const StarPlan* star() const;
  /// Likewise null unless regions of this shape can be fitted side by side.
  const StackPlan* stack(bool has_clamps) const;

  /// A term's full table, from the counts of all parameters' features followed by the total.
  void margin(TermId term, const std::vector<double>& feature_counts, std::vector<double>& table) const;
  /// Adds a function of a term's cells to the parameters, by Moebius inversion of `table` in place.
  void add_to_parameters(TermId term, std::vector<double>& table, std::span<double> parameters) const;

  ConditionalModel model;

  std::vector<ImpossibleCells> impossible;
  std::vector<Role> roles;
  Graph graph;
  Frequencies uniform;
  TermId first_own_term = 0;
  bool owns_higher_order = false;  ///< some own term has three or more variables
  bool is_tree = true;             ///< all terms are pairwise, and those within the interior form a tree
  std::size_t most_cells = 0;      ///< in one term
  Ragged<std::size_t> cells;       ///< by term: cell_parameters()
  std::vector<double> counting_numbers;
  RegionSize size;  ///< without the patterns

 private:
  mutable bool sought_star_ = false;
  mutable std::optional<StarPlan> star_;
  mutable std::array<bool, 2> sought_stacks_{};
  mutable std::array<std::optional<StackPlan>, 2> stacks_;
};

/// The plans that a thread has used lately.
class PlanCache {
 public:
  /// Valid until the next call.
  const RegionPlan& find(const RegionShape& shape);

 private:
  std::unordered_map<RegionShape, RegionPlan, RegionShape::Hash> plans_;
  double bytes_ = 0;  // roughly
};

}  // namespace hopfit
