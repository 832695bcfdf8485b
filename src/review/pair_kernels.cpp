#include "review/pair_screen.hpp"

#include "data/vector_width.hpp"

#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "review/pair_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Summing across the lanes costs as much as a short plane, so two counts share each word.
void count_with_kernel(const Word* plane, Planes planes, std::size_t words, float* counts) {
  constexpr hn::CappedTag<Word, 8> kWords;
  for (std::size_t first = 0; first < planes.size(); first += 2) {
    const std::size_t second = std::min(first + 1, planes.size() - 1);
    auto low = hn::Zero(kWords);
    auto high = low;
    for (std::size_t w = 0; w < words; w += hn::MaxLanes(kWords)) {
      const auto rows = hn::LoadU(kWords, plane + w);
      low = hn::Add(low, hn::PopulationCount(hn::And(rows, hn::LoadU(kWords, planes[first] + w))));
      high = hn::Add(high, hn::PopulationCount(hn::And(rows, hn::LoadU(kWords, planes[second] + w))));
    }
    const Word both = hn::GetLane(hn::SumOfLanes(kWords, hn::Add(low, hn::ShiftLeft<32>(high))));
    counts[first] = static_cast<float>(static_cast<std::uint32_t>(both));
    counts[second] = static_cast<float>(static_cast<std::uint32_t>(both >> 32));
  }
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

void count_common_rows_with(const Word* plane, Planes planes, std::size_t words, float* counts) {
  HOPFIT_KERNEL(count_with_kernel)(plane, planes, words, counts);
}

}  // namespace hopfit
#endif
