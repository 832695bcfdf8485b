#include <algorithm>
#include <array>

#include "inference/random.hpp"
#include "structure/sliced_values.hpp"

#include "data/vector_width.hpp"

#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "structure/sliced_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

float largest_magnitude_kernel(std::span<const float> values) {
  constexpr hn::CappedTag<float, 16> kFloats;
  auto largest = hn::Zero(kFloats);
  for (std::size_t row = 0; row < values.size(); row += hn::MaxLanes(kFloats))
    largest = hn::Max(largest, hn::Abs(hn::LoadU(kFloats, &values[row])));
  return hn::GetLane(hn::MaxOfLanes(kFloats, largest));
}

void round_kernel(std::span<const float> values, const float* dither, float scale, float top,
                  std::int16_t* out) {
  constexpr hn::CappedTag<float, 16> kFloats;
  constexpr hn::RebindToSigned<decltype(kFloats)> kIntegers;
  constexpr hn::Rebind<std::int16_t, decltype(kFloats)> kShorts;
  for (std::size_t row = 0; row < values.size(); row += hn::MaxLanes(kFloats)) {
    const auto steps = hn::MulAdd(hn::LoadU(kFloats, &values[row]), hn::Set(kFloats, scale),
                                  hn::LoadU(kFloats, dither + row));
    const auto whole = hn::ConvertTo(kIntegers, hn::Min(hn::Floor(steps), hn::Set(kFloats, top)));
    hn::StoreU(hn::DemoteTo(kShorts, whole), kShorts, out + row);
  }
}

void sum_slices_kernel(const Word* slices, std::size_t count, std::size_t words, double step, Planes planes,
                       double* sums) {
  constexpr hn::CappedTag<Word, 8> kWords;
  for (const Word* plane : planes) {
    auto total = hn::Zero(kWords);
    for (std::size_t done = 0; done < count; done += 4) {  // Horner's rule, four slices at a time
      const Word* const four = slices + (count - done - 4) * words;
      auto ones = hn::Zero(kWords);
      auto twos = ones;
      auto fours = ones;
      auto eights = ones;
      for (std::size_t w = 0; w < words; w += hn::MaxLanes(kWords)) {
        const auto rows = hn::LoadU(kWords, plane + w);
        ones = hn::Add(ones, hn::PopulationCount(hn::And(rows, hn::Load(kWords, four + w))));
        twos = hn::Add(twos, hn::PopulationCount(hn::And(rows, hn::Load(kWords, four + words + w))));
        fours = hn::Add(fours, hn::PopulationCount(hn::And(rows, hn::Load(kWords, four + 2 * words + w))));
        eights = hn::Add(eights, hn::PopulationCount(hn::And(rows, hn::Load(kWords, four + 3 * words + w))));
      }
      total = hn::Add(total, total);
      total = done == 0 ? hn::Sub(total, eights) : hn::Add(total, eights);
      total = hn::Add(hn::Add(hn::ShiftLeft<3>(total), hn::ShiftLeft<2>(fours)),
                      hn::Add(hn::ShiftLeft<1>(twos), ones));
    }
    *sums++ =
        step * static_cast<double>(static_cast<std::int64_t>(hn::GetLane(hn::SumOfLanes(kWords, total))));
  }
}

// Each row has `width` values, a multiple of 16, and so has each key in the table.
void add_by_keys_kernel(const std::int16_t* values, std::span<const std::uint16_t> keys, std::size_t width,
                        std::int32_t* table) {
  constexpr hn::CappedTag<std::int32_t, 16> kIntegers;
  constexpr hn::Rebind<std::int16_t, decltype(kIntegers)> kShorts;
  for (const std::size_t key : keys) {
    std::int32_t* const sums = table + key * width;
    for (std::size_t k = 0; k < width; k += hn::MaxLanes(kIntegers)) {
      const auto own = hn::PromoteTo(kIntegers, hn::LoadU(kShorts, values + k));
      hn::Store(hn::Add(hn::Load(kIntegers, sums + k), own), kIntegers, sums + k);
    }
    values += width;
  }
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {
namespace {

constexpr std::size_t kRowsAtOnce = 4096;
constexpr std::size_t kDitherStarts = 4096;

// Uniform numbers. Each stretch of rows reads them from a start of its own.
const float* dither_for(std::size_t first_row) {
  static const auto numbers = [] {
    std::array<float, kDitherStarts + kRowsAtOnce> uniform{};
    for (std::size_t i = 0; i < uniform.size(); ++i)
      uniform[i] = static_cast<float>(random_bits(0, i) >> 40) * 0x1p-24F;
    return uniform;
  }();
  return &numbers[random_bits(1, first_row) % kDitherStarts];
}

}  // namespace

KeyedPlanes::KeyedPlanes(Planes planes, std::size_t first_plane, std::size_t words)
    : keys(64 * words), first(first_plane), count(planes.size()) {
  for (std::size_t p = 0; p < count; ++p)
    for_each_row(planes[p], words, [&](std::size_t row) { keys[row] = static_cast<std::uint16_t>(p + 1); });
}

void SlicedValues::reserve(std::size_t slices, std::size_t words) {
  slices_ = slices;
  words_ = words;
  exact_.clear();
  bits_.reserve(slices * words);
}

void SlicedValues::assign(std::span<const float> values, double step) {
  const double largest = std::max(HOPFIT_KERNEL(largest_magnitude_kernel)(values), 1e-30F);
  const auto top = [](std::size_t slices) { return static_cast<float>((1 << (slices - 1)) - 1); };
  std::size_t slices = 4;
  while (slices < 16 && top(slices) * step < largest) slices += 4;
  reserve(slices, values.size() / 64);
  step_ = largest / top(slices);
  rounded_.resize(values.size());
  for (std::size_t first = 0; first < values.size(); first += kRowsAtOnce) {
    const auto stretch = values.subspan(first, std::min(kRowsAtOnce, values.size() - first));
    HOPFIT_KERNEL(round_kernel)
    (stretch, dither_for(first), static_cast<float>(1 / step_), top(slices), &rounded_[first]);
    for (unsigned bit = 0; bit < slices; ++bit) {
      keys_to_plane(reinterpret_cast<const std::uint16_t*>(&rounded_[first]), bit, stretch.size() / 64,
                    &bits_.data()[bit * words_ + first / 64]);
    }
  }
}

void SlicedValues::assign(const SlicedValues& other, const Word* rows) {
  if (!other.exact_.empty()) {
    exact_.assign(other.exact_.size(), 0);
    for_each_row(rows, exact_.size() / 64, [&](std::size_t row) { exact_[row] = other.exact_[row]; });
    return;
  }
  reserve(other.slices_, other.words_);
  step_ = other.step_;
  for (std::size_t first = 0; first < slices_ * words_; first += words_)
    match_level(std::array<const Word*, 2>{&other.bits_.data()[first], rows}, ~0U, words_,
                &bits_.data()[first]);
}

void SlicedValues::sum(Planes planes, double* sums) const {
  if (exact_.empty())
    return HOPFIT_KERNEL(sum_slices_kernel)(bits_.data(), slices_, words_, step_, planes, sums);
  for (std::size_t p = 0; p < planes.size(); ++p)
    sums[p] = sum_common_rows(planes.subspan(p, 1), exact_.size() / 64, exact_.data());
}

void SlicedValues::sum(const KeyedPlanes& planes, std::span<const std::uint32_t> rows, double* sums) const {
  std::vector<double> table(planes.count + 1);
  for (const std::size_t row : rows) table[planes.keys[row]] += exact_.empty() ? rounded_[row] : exact_[row];
  for (std::size_t p = 0; p < planes.count; ++p) sums[p] = (exact_.empty() ? step_ : 1) * table[p + 1];
}

void SlicedValues::sum(std::span<const SlicedValues> values, std::span<const KeyedPlanes> keyed, double* sums,
                       std::size_t stride) {
  constexpr std::size_t kStretch = 8192;  // stays in the cache, and within 32 bits
  const std::size_t rows = values[0].rounded_.size();
  const std::size_t width = (values.size() + 15) / 16 * 16;
  const auto for_each_sum = [&](const KeyedPlanes& planes, const auto& visit) {
    for (std::size_t k = 0; k < values.size(); ++k) {
      for (std::size_t p = 0; p < planes.count; ++p) visit(sums[k * stride + planes.first + p], k, p + 1);
    }
  };
  std::vector<std::int16_t> by_row(std::min(rows, kStretch) * width);
  Aligned<std::int32_t> memory;
  for (std::size_t first = 0; first < rows; first += kStretch) {
    const std::size_t count = std::min(kStretch, rows - first);
    for (std::size_t word = 0; word < count; word += 64) {
      for (std::size_t k = 0; k < values.size(); ++k) {
        const std::int16_t* const own = &values[k].rounded_[first];
        for (std::size_t row = word; row < word + 64; ++row) by_row[row * width + k] = own[row];
      }
    }
    for (const KeyedPlanes& planes : keyed) {
      std::int32_t* const table = memory.reserve((planes.count + 1) * width);
      std::fill_n(table, (planes.count + 1) * width, 0);
      HOPFIT_KERNEL(add_by_keys_kernel)(by_row.data(), {&planes.keys[first], count}, width, table);
      for_each_sum(planes, [&](double& sum, std::size_t k, std::size_t key) {
        sum = (first == 0 ? 0 : sum) + table[key * width + k];
      });
    }
  }
  for (const KeyedPlanes& planes : keyed)
    for_each_sum(planes, [&](double& sum, std::size_t k, std::size_t /*key*/) { sum *= values[k].step_; });
}

}  // namespace hopfit
#endif
