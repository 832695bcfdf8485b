#include "data/bit_kernels.hpp"

#include <algorithm>
#include <array>

#include "data/vector_width.hpp"

#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "data/bit_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

constexpr hn::CappedTag<Word, 8> kWords;
constexpr std::size_t kWordLanes = hn::MaxLanes(kWords);

// The mask of the lanes from bit `first` of `word` on.
template <class Tag>
HWY_INLINE auto mask_from(Tag tag, Word word, std::size_t first) {
  const Word shifted = word >> first;
  return hn::LoadMaskBits(tag, reinterpret_cast<const std::uint8_t*>(&shifted));
}

template <std::size_t kExtent>
HWY_INLINE auto common_rows(std::span<const Word* const, kExtent> planes, std::size_t word) {
  auto rows = hn::LoadU(kWords, planes[0] + word);
  for (std::size_t p = 1; p < planes.size(); ++p) rows = hn::And(rows, hn::LoadU(kWords, planes[p] + word));
  return rows;
}

HWY_INLINE double total(hn::Vec<decltype(kWords)> counts) {
  return static_cast<double>(static_cast<std::int64_t>(hn::GetLane(hn::SumOfLanes(kWords, counts))));
}

template <std::size_t kExtent>
HWY_INLINE double count_common_rows(std::span<const Word* const, kExtent> planes, std::size_t words) {
  auto rows = hn::Zero(kWords);
#if HWY_TARGET == HWY_AVX3_DL || HWY_TARGET == HWY_SCALAR
#pragma GCC unroll 4
  for (std::size_t w = 0; w < words; w += kWordLanes)
    rows = hn::Add(rows, hn::PopulationCount(common_rows(planes, w)));
#else  // counting by bytes is a table look-up, and widening the counts would cost more than that
  constexpr hn::Repartition<std::uint8_t, decltype(kWords)> kBytes;
  for (std::size_t w = 0; w < words;) {
    auto bytes = hn::Zero(kBytes);
    for (const std::size_t end = std::min(words, w + 31 * kWordLanes); w < end; w += kWordLanes)
      bytes = hn::Add(bytes, hn::PopulationCount(hn::BitCast(kBytes, common_rows(planes, w))));
    rows = hn::Add(rows, hn::SumsOf8(bytes));
  }
#endif
  return total(rows);
}

double weigh_rows(Planes planes, std::size_t words, const double* weights) {
  constexpr hn::CappedTag<double, 8> kDoubles;
  constexpr std::size_t kLanes = hn::MaxLanes(kDoubles);
  auto even = hn::Zero(kDoubles);
  auto odd = even;
  for (std::size_t w = 0; w < words; ++w) {
    Word rows = ~Word{0};
    for (const Word* plane : planes) rows &= plane[w];
    const auto chosen = [&](std::size_t bit) {
      return hn::IfThenElseZero(mask_from(kDoubles, rows, bit), hn::LoadU(kDoubles, weights + 64 * w + bit));
    };
    for (std::size_t bit = 0; rows != 0 && bit < 64; bit += 2 * kLanes) {
      even = hn::Add(even, chosen(bit));
      odd = hn::Add(odd, chosen(bit + kLanes));
    }
  }
  return hn::GetLane(hn::SumOfLanes(kDoubles, hn::Add(even, odd)));
}

// Writes 2^planes masks: mask k holds the active rows that spell k.
void split_rows(Planes planes, const Word* active, std::size_t words, Word* masks) {
  for (std::size_t w = 0; w < words; w += kWordLanes)
    hn::StoreU(hn::LoadU(kWords, active + w), kWords, masks + w);
  for (std::size_t p = 0; p < planes.size(); ++p) {
    const std::size_t half = words << p;
    for (Word* mask = masks; mask < masks + half; mask += words) {
      for (std::size_t w = 0; w < words; w += kWordLanes) {
        const auto rows = hn::LoadU(kWords, mask + w);
        const auto bits = hn::LoadU(kWords, planes[p] + w);
        hn::StoreU(hn::AndNot(bits, rows), kWords, mask + w);
        hn::StoreU(hn::And(bits, rows), kWords, mask + half + w);
      }
    }
  }
}

void count_by_masks(Planes planes, const Word* active, std::size_t words, Word* scratch, double* counts) {
  const std::size_t low_bits = planes.size() / 2;
  Word* const low = scratch;
  Word* const high = scratch + (words << low_bits);
  split_rows(planes.first(low_bits), active, words, low);
  split_rows(planes.subspan(low_bits), active, words, high);
  for (std::size_t key = 0; key < std::size_t{1} << planes.size(); ++key) {
    const Word* const halves[] = {low + (key & ((1U << low_bits) - 1)) * words,
                                  high + (key >> low_bits) * words};
    counts[key] += count_common_rows<2>(halves, words);
  }
}

}  // namespace

void match_level_kernel(Planes planes, std::uint32_t level, std::size_t words, Word* out) {
  for (std::size_t w = 0; w < words; w += kWordLanes) {
    auto rows = hn::Set(kWords, ~Word{0});
    for (std::size_t b = 0; b < planes.size(); ++b) {
      const auto bits = hn::LoadU(kWords, planes[b] + w);
      rows = (level >> b & 1) != 0 ? hn::And(bits, rows) : hn::AndNot(bits, rows);
    }
    hn::StoreU(rows, kWords, out + w);
  }
}

double sum_common_rows_kernel(Planes planes, std::size_t words, const double* weights) {
  if (weights != nullptr) return weigh_rows(planes, words, weights);
  if (planes.size() == 2) return count_common_rows(planes.first<2>(), words);
  return planes.size() == 3 ? count_common_rows(planes.first<3>(), words) : count_common_rows(planes, words);
}

void planes_to_keys_kernel(Planes planes, std::size_t words, std::uint16_t* keys) {
  constexpr hn::CappedTag<std::uint16_t, 32> kKeys;
  for (std::size_t row = 0; row < 64 * words; row += hn::MaxLanes(kKeys)) {
    auto key = hn::Zero(kKeys);
    auto bit = hn::Set(kKeys, 1);
    for (const Word* plane : planes) {
      key = hn::IfThenElse(mask_from(kKeys, plane[row / 64], row % 64), hn::Add(key, bit), key);
      bit = hn::Add(bit, bit);
    }
    hn::StoreU(key, kKeys, keys + row);
  }
}

void count_patterns_kernel(Planes planes, const Word* active, std::size_t words, Word* scratch,
                           double* counts) {
  // A population count for each pattern beats a step for each row only while the patterns are few.
  constexpr std::size_t kMaxMaskedPlanes = HWY_TARGET == HWY_AVX3_DL ? 9 : kWordLanes == 8 ? 7 : 6;
  if (planes.size() <= kMaxMaskedPlanes) return count_by_masks(planes, active, words, scratch, counts);
  std::array<const Word*, kMaxCountedPlanes + 1> with_active{};
  *std::ranges::copy(planes, with_active.begin()).out = active;
  std::uint16_t keys[64 * kMaxCountedWords];
  planes_to_keys_kernel({with_active.data(), planes.size() + 1}, words, keys);
  const std::size_t patterns = std::size_t{1} << planes.size();
  std::uint16_t tallies[2][2 << kMaxCountedPlanes];  // two, so that a run of one key waits less on itself
  for (auto& tally : tallies) std::fill_n(tally, 2 * patterns, 0);
  for (std::size_t row = 0; row < 64 * words; row += 2) {
    ++tallies[0][keys[row]];
    ++tallies[1][keys[row + 1]];
  }
  for (std::size_t key = 0; key < patterns; ++key)
    counts[key] += tallies[0][patterns + key] + tallies[1][patterns + key];
}

void keys_to_plane_kernel(const std::uint16_t* keys, unsigned bit, std::size_t words, Word* plane) {
  constexpr hn::CappedTag<std::uint16_t, 32> kKeys;
  const auto wanted = hn::Set(kKeys, static_cast<std::uint16_t>(1U << bit));
  for (std::size_t w = 0; w < words; ++w) {
    Word word = 0;
    for (std::size_t first = 0; first < 64; first += hn::MaxLanes(kKeys)) {
      Word part = 0;
      hn::StoreMaskBits(kKeys, hn::TestBit(hn::LoadU(kKeys, keys + 64 * w + first), wanted),
                        reinterpret_cast<std::uint8_t*>(&part));
      word |= part << first;
    }
    plane[w] = word;
  }
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

void match_level(Planes planes, std::uint32_t level, std::size_t words, Word* out) {
  HOPFIT_KERNEL(match_level_kernel)(planes, level, words, out);
}

double sum_common_rows(Planes planes, std::size_t words, const double* weights) {
  return HOPFIT_KERNEL(sum_common_rows_kernel)(planes, words, weights);
}

void count_patterns(Planes planes, const Word* active, std::size_t words, Word* scratch, double* counts) {
  HOPFIT_KERNEL(count_patterns_kernel)(planes, active, words, scratch, counts);
}

void planes_to_keys(Planes planes, std::size_t words, std::uint16_t* keys) {
  HOPFIT_KERNEL(planes_to_keys_kernel)(planes, words, keys);
}

void keys_to_plane(const std::uint16_t* keys, unsigned bit, std::size_t words, Word* plane) {
  HOPFIT_KERNEL(keys_to_plane_kernel)(keys, bit, words, plane);
}

}  // namespace hopfit
#endif
