#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inference/junction_tree_kernels.cpp"
#include <hwy/foreach_target.h>

#include "inference/junction_tree-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {

double propagate_one(const JunctionTree& tree, double* memory, bool both_ways) {
  const Slots<OnePattern> slots{memory};
  const OnePattern log_z = collect(tree, slots);
  if (both_ways) distribute(tree, slots, OnePattern::all(1));
  return hn::GetLane(log_z[0]);
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

HWY_EXPORT(propagate_one);

double propagate(const JunctionTree& tree, std::span<double> slots) {
  return tree.nodes.empty() ? 0 : HWY_DYNAMIC_DISPATCH(propagate_one)(tree, slots.data(), true);
}

double propagate_up(const JunctionTree& tree, std::span<double> slots) {
  return tree.nodes.empty() ? 0 : HWY_DYNAMIC_DISPATCH(propagate_one)(tree, slots.data(), false);
}

}  // namespace hopfit
#endif
