#pragma once

#include "data/aligned.hpp"
#include "estimate/stack/stack_table.hpp"

namespace hopfit {

/// What the stack's kernels read and write. Every number is an octet, with a lane for each region.
struct StackWork {
  const StackPlan* plan = nullptr;
  const StackTable* table = nullptr;
  AlignedDoubles x;
  AlignedDoubles system;  ///< the information's packed lower triangle, and the gradient as one more row
  AlignedDoubles factor;  ///< the same places of its L D L', with 1 / D on the diagonal
  AlignedDoubles step;
  AlignedDoubles case_counts, scratch;
};

/// Sizes the memory, and counts the cases.
void weigh_stack(StackWork& work);
/// Adds the parameters of independence to `independent`, and to `move` what one cycle of proportional fitting
/// would change in them.
void guess_stack(const RegionPlan& region, const StackTable& table, double* independent, double* move);
/// Writes the gradient at x, and the step that the factor gives. If `informs`, first renews the information
/// and the factor, in which a pivot that is not positive gets an inverse of 0.
void find_stack_steps(StackWork& work, bool informs);
/// Writes the packed lower triangular Y for which Y'Y is the last `size` rows and columns of the
/// information's inverse.
void find_stack_roots(const StackWork& work, std::size_t size, double* root);

}  // namespace hopfit
