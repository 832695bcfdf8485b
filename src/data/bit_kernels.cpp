#include "data/bit_kernels.hpp"

#include <algorithm>
#include <array>
#include <cstring>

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

// Writes 2^kPlanes masks, a vector of each at a time: mask k holds the active rows that spell k.
template <std::size_t kPlanes>
void split_rows(Planes planes, const Word* active, std::size_t words, Word* out) {
  if constexpr (kPlanes > 0) {
    if (planes.size() < kPlanes) return split_rows<kPlanes - 1>(planes, active, words, out);
  }
  for (std::size_t w = 0; w < words; w += kWordLanes) {
    hn::Vec<decltype(kWords)> masks[1 << kPlanes];
    masks[0] = hn::LoadU(kWords, active + w);
#pragma GCC unroll 8
    for (std::size_t p = 0; p != kPlanes; ++p) {
      const auto bits = hn::LoadU(kWords, planes[p] + w);
#pragma GCC unroll 16
      for (std::size_t k = 0; k < 1U << p; ++k) {
        masks[k + (1U << p)] = hn::And(bits, masks[k]);
        masks[k] = hn::AndNot(bits, masks[k]);
      }
    }
#pragma GCC unroll 32
    for (std::size_t k = 0; k < 1 << kPlanes; ++k) hn::StoreU(masks[k], kWords, out + k * words + w);
  }
}

// Four counts' sums across lanes, in 16 bits each.
HWY_INLINE Word four_totals(const hn::Vec<decltype(kWords)>* sums) {
  static_assert(64 * kMaxCountedWords < 1 << 16);
  const auto packed = hn::Or(hn::Or(sums[0], hn::ShiftLeft<16>(sums[1])),
                             hn::Or(hn::ShiftLeft<32>(sums[2]), hn::ShiftLeft<48>(sums[3])));
  return hn::GetLane(hn::SumOfLanes(kWords, packed));
}

HWY_INLINE void add_four(const std::uint16_t* totals, double* counts) {
  constexpr hn::CappedTag<double, 4> kDoubles;
  constexpr hn::Rebind<std::int32_t, decltype(kDoubles)> kWhole;
  constexpr hn::Rebind<std::uint16_t, decltype(kDoubles)> kShort;
  for (std::size_t i = 0; i < 4; i += hn::MaxLanes(kDoubles)) {
    const auto added = hn::PromoteTo(kDoubles, hn::PromoteTo(kWhole, hn::LoadU(kShort, totals + i)));
    hn::StoreU(hn::Add(added, hn::LoadU(kDoubles, counts + i)), kDoubles, counts + i);
  }
}

// Splits the rows of `high` in four by two more planes, and adds those that each part has in common with each
// of four `low` masks. The counts stay in registers.
HWY_INLINE void count_square(const Word* low, const Word* high, const Word* const* two, std::size_t words,
                             double* counts, std::size_t stride) {
  hn::Vec<decltype(kWords)> sums[16];
#pragma GCC unroll 16
  for (auto& sum : sums) sum = hn::Zero(kWords);
  for (std::size_t w = 0; w < words; w += kWordLanes) {
    const auto all = hn::LoadU(kWords, high + w);
    const auto first = hn::And(all, hn::LoadU(kWords, two[0] + w));
    const auto second = hn::LoadU(kWords, two[1] + w);
    const hn::Vec<decltype(kWords)> supersets[] = {all, first, hn::And(all, second), hn::And(first, second)};
#pragma GCC unroll 16
    for (std::size_t i = 0; i < 16; ++i) {
      const auto rows = hn::And(hn::LoadU(kWords, low + i % 4 * words + w), supersets[i / 4]);
      sums[i] = hn::Add(sums[i], hn::PopulationCount(rows));
    }
  }
  const Word both = four_totals(sums + 12);
  const Word first = four_totals(sums + 4) - both;
  const Word second = four_totals(sums + 8) - both;
  const Word parts[] = {four_totals(sums) - first - second - both, first, second, both};
  HWY_ALIGN std::uint16_t totals[16];
  std::memcpy(totals, parts, sizeof totals);
#pragma GCC unroll 4
  for (std::size_t i = 0; i < 16; i += 4, counts += stride) add_four(totals + i, counts);
}

void count_by_masks(Planes planes, const Word* active, std::size_t words, Word* scratch, double* counts) {
  const std::size_t low_bits = planes.size() / 2;
  const std::size_t lows = std::size_t{1} << low_bits;
  const bool by_squares = HWY_TARGET == HWY_AVX3_DL && lows >= 4;
  const Planes highest = planes.subspan(low_bits + (by_squares ? 2 : 0));
  Word* const high = scratch + lows * words;
  split_rows<5>(planes.first(low_bits), active, words, scratch);
  split_rows<5>(highest, active, words, high);
  for (std::size_t h = 0; h < std::size_t{1} << highest.size(); ++h) {
    for (std::size_t l = 0; l < lows; l += by_squares ? 4 : 1) {
      const Word* const halves[] = {scratch + l * words, high + h * words};
      if (by_squares) {
        count_square(halves[0], halves[1], &planes[low_bits], words, counts + 4 * h * lows + l, lows);
      } else {
        counts[h * lows + l] += count_common_rows<2>(halves, words);
      }
    }
  }
}

// Exchanges the bits that `kLow` picks from b with those kShift higher in a, for each pair kShift apart.
template <int kShift, Word kLow>
HWY_INLINE void exchange_bits(hn::Vec<decltype(kWords)>* vectors) {
#pragma GCC unroll 8
  for (std::size_t a = 0; a < 8; ++a) {
    if ((a & kShift) != 0) continue;
    const auto change =
        hn::And(hn::Xor(hn::ShiftRight<kShift>(vectors[a]), vectors[a + kShift]), hn::Set(kWords, kLow));
    vectors[a + kShift] = hn::Xor(vectors[a + kShift], change);
    vectors[a] = hn::Xor(vectors[a], hn::ShiftLeft<kShift>(change));
  }
}

// Reads up to eight planes across, to a byte for each row, in an order of its own. An inactive row gets 0.
void planes_to_bytes(Planes planes, const Word* active, std::size_t words, Word* out) {
  for (std::size_t w = 0; w < words; w += kWordLanes) {
    hn::Vec<decltype(kWords)> vectors[8];
#pragma GCC unroll 8
    for (std::size_t p = 0; p < 8; ++p) {
      vectors[p] = p < planes.size()
                       ? hn::And(hn::LoadU(kWords, planes[p] + w), hn::LoadU(kWords, active + w))
                       : hn::Zero(kWords);
    }
    exchange_bits<1, 0x5555555555555555>(vectors);
    exchange_bits<2, 0x3333333333333333>(vectors);
    exchange_bits<4, 0x0F0F0F0F0F0F0F0F>(vectors);
#pragma GCC unroll 8
    for (std::size_t p = 0; p < 8; ++p) hn::StoreU(vectors[p], kWords, out + 8 * w + p * kWordLanes);
  }
}

// There are several tallies, so that a run of one key waits less on itself.
template <std::size_t kPlanes, std::size_t kTallies, class Key>
HWY_INLINE void tally_keys(std::size_t patterns, std::size_t rows, const Key& key, double* counts) {
  std::uint32_t tallies[kTallies][1 << kPlanes];
  for (auto& tally : tallies) std::fill_n(tally, patterns, 0);
  for (std::size_t row = 0; row < rows; row += 8) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) ++tallies[i % kTallies][key(row + i)];
  }
  for (std::size_t pattern = 0; pattern < patterns; ++pattern) {
    std::uint32_t count = 0;
    for (const auto& tally : tallies) count += tally[pattern];
    counts[pattern] += static_cast<std::int32_t>(count);
  }
}

void count_by_keys(Planes planes, const Word* active, std::size_t words, Word* scratch, double* counts) {
  const auto* const low = reinterpret_cast<const std::uint8_t*>(scratch);
  const std::size_t rows = 64 * words;
  const std::size_t patterns = std::size_t{1} << planes.size();
  planes_to_bytes(planes.first(std::min<std::size_t>(planes.size(), 8)), active, words, scratch);
  if (planes.size() <= 8) {
    tally_keys<8, 4>(
        patterns, rows, [&](std::size_t row) { return low[row]; }, counts);
  } else {
    planes_to_bytes(planes.subspan(8), active, words, scratch + 8 * words);
    tally_keys<kMaxCountedPlanes, 2>(
        patterns, rows, [&](std::size_t row) { return low[row] | low[rows + row] << 8; }, counts);
  }
  counts[0] -= static_cast<double>(rows) - count_common_rows(Planes(&active, 1), words);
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

void count_pairs_kernel(std::span<const PlanePair> pairs, const Word* active, std::size_t words) {
  for (; HWY_TARGET == HWY_AVX3_DL && pairs.size() >= 4; pairs = pairs.subspan(4)) {
    hn::Vec<decltype(kWords)> sums[4] = {hn::Zero(kWords), hn::Zero(kWords), hn::Zero(kWords),
                                         hn::Zero(kWords)};
    for (std::size_t w = 0; w < words; w += kWordLanes) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i) {
        const auto both =
            hn::And(hn::LoadU(kWords, pairs[i].first + w), hn::LoadU(kWords, pairs[i].second + w));
        sums[i] = hn::Add(sums[i], hn::PopulationCount(hn::And(both, hn::LoadU(kWords, active + w))));
      }
    }
    const Word four = four_totals(sums);
    for (std::size_t i = 0; i < 4; ++i) *pairs[i].count += static_cast<std::uint16_t>(four >> 16 * i);
  }
  for (const PlanePair& pair : pairs) {
    const Word* const planes[] = {pair.first, pair.second, active};
    *pair.count += count_common_rows<3>(planes, words);
  }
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
  constexpr std::size_t kMaxMaskedPlanes = HWY_TARGET == HWY_AVX3_DL ? 9 : kWordLanes == 8 ? 6 : 5;
  (planes.size() <= kMaxMaskedPlanes ? count_by_masks : count_by_keys)(planes, active, words, scratch,
                                                                       counts);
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

void count_pairs(std::span<const PlanePair> pairs, const Word* active, std::size_t words) {
  HOPFIT_KERNEL(count_pairs_kernel)(pairs, active, words);
}

void planes_to_keys(Planes planes, std::size_t words, std::uint16_t* keys) {
  HOPFIT_KERNEL(planes_to_keys_kernel)(planes, words, keys);
}

void keys_to_plane(const std::uint16_t* keys, unsigned bit, std::size_t words, Word* plane) {
  HOPFIT_KERNEL(keys_to_plane_kernel)(keys, bit, words, plane);
}

}  // namespace hopfit
#endif
