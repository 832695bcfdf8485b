#include "review/pair_kernels.hpp"

#include <algorithm>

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

template <class Tag>
HWY_INLINE void combine_at(Tag tag, std::span<const float* const> columns, const float* weights,
                           std::size_t row, float* sums) {
  auto sum = hn::Zero(tag);
  for (const float* column : columns)
    sum = hn::MulAdd(hn::Set(tag, *weights++), hn::LoadU(tag, column + row), sum);
  hn::StoreU(sum, tag, sums + row);
}

void combine_columns_kernel(std::span<const float* const> columns, const float* weights, std::size_t count,
                            float* sums) {
  constexpr hn::CappedTag<float, 16> kFloats;
  std::size_t row = 0;
  for (; row + hn::MaxLanes(kFloats) <= count; row += hn::MaxLanes(kFloats))
    combine_at(kFloats, columns, weights, row, sums);
  for (; row < count; ++row) combine_at(hn::CappedTag<float, 1>(), columns, weights, row, sums);
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

void count_common_rows_with(const Word* plane, Planes planes, std::size_t words, float* counts) {
  HOPFIT_KERNEL(count_with_kernel)(plane, planes, words, counts);
}

void combine_columns(std::span<const float* const> columns, const float* weights, std::size_t count,
                     float* sums) {
  HOPFIT_KERNEL(combine_columns_kernel)(columns, weights, count, sums);
}

}  // namespace hopfit
#endif
