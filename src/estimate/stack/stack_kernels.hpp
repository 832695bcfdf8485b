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
/// Writes the system, its factor and Newton's step at x. A pivot that is not positive gets an inverse of 0.
void find_stack_steps(StackWork& work);
/// Writes the packed lower triangular Y for which Y'Y is the last `size` rows and columns of the
/// information's inverse.
void find_stack_roots(const StackWork& work, std::size_t size, double* root);

}  // namespace hopfit
