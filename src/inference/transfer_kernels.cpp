#include "inference/transfer_kernels.hpp"

#include "data/vector_width.hpp"
#include "inference/junction_tree.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inference/transfer_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void transfer_lanes_kernel(std::span<const double> weights, const double* scales, const std::uint32_t* lines,
                           MappedLanes from, MappedLanes to) {
  constexpr hn::CappedTag<double, 8> kDoubles;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const double* source = from.cells + kFeatureLanes * (from.map[i] & ~JunctionTree::kFirstVisit);
    double* target = to.cells + kFeatureLanes * (to.map[i] & ~JunctionTree::kFirstVisit);
    const auto weight = hn::Set(kDoubles, scales == nullptr ? weights[i] : weights[i] * scales[lines[i]]);
    for (std::size_t lane = 0; lane < kFeatureLanes; lane += hn::MaxLanes(kDoubles)) {
      hn::Store(hn::MulAdd(weight, hn::Load(kDoubles, source + lane), hn::Load(kDoubles, target + lane)),
                kDoubles, target + lane);
    }
  }
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

void transfer_lanes(std::span<const double> weights, const double* scales, const std::uint32_t* lines,
                    MappedLanes from, MappedLanes to) {
  HOPFIT_KERNEL(transfer_lanes_kernel)(weights, scales, lines, from, to);
}

}  // namespace hopfit
#endif
