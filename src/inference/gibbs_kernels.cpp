#include "inference/gibbs_kernels.hpp"

#include "inference/random.hpp"
#include "model/limits.hpp"

#include "data/vector_width.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inference/gibbs_kernels.cpp"
#include <hwy/foreach_target.h>

#include "inference/log_odds-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace {

using Group = RowGroup<float>;
using Floats = hn::Vec<Group::Tag>;
using RowMask = hn::Mask<Group::Tag>;

// Random but distinct, so that no two rows of a block share their numbers.
alignas(64) constexpr auto kRowKeys = [] {
  std::array<std::uint32_t, kBlockRows> keys{};
  for (std::size_t row = 0; row < kBlockRows; ++row) {
    keys[row] = static_cast<std::uint32_t>(random_bits(0, row) * kBlockRows + row);
  }
  return keys;
}();

// Draws one variable's new levels in a block.
class Drawer {
 public:
  HWY_INLINE Drawer(BlockPlane* planes, const BlockPlane* free, std::uint64_t key)
      : planes_(planes), free_(free), key_(key) {}

  HWY_INLINE bool has_work(std::size_t first) const {
    return free_ == nullptr || Group::bits(*free_, first) != 0;
  }

  // `odds` are those of vector k of the group, a level every kRows.
  HWY_INLINE void draw(Floats baseline, const float* odds, std::size_t choices, std::size_t first,
                       std::size_t k) const {
    const Group::Tag tag;
    Floats total = baseline;
    for (std::size_t l = 0; l < choices; ++l) total = hn::Add(total, hn::LoadU(tag, odds + l * Group::kRows));
    const Floats target = hn::Mul(total, uniform(first + k * Group::kLanes));
    Floats below = hn::LoadU(tag, odds);
    RowMask taken = hn::Lt(target, below);
    store(taken, planes_[0], first, k);
    for (std::size_t l = 1; l < choices; ++l) {
      below = hn::Add(below, hn::LoadU(tag, odds + l * Group::kRows));
      const RowMask reached = hn::Lt(target, below);
      store(hn::AndNot(taken, reached), planes_[l], first, k);
      taken = reached;
    }
  }

 private:
  // A keyed hash of the row, with the multipliers of Chris Wellons's lowbias32. In (0, 1].
  HWY_INLINE Floats uniform(std::size_t row) const {
    const hn::RebindToUnsigned<Group::Tag> u32;
    auto x = hn::Xor(hn::Load(u32, &kRowKeys[row]), hn::Set(u32, static_cast<std::uint32_t>(key_)));
    x = hn::Mul(x, hn::Set(u32, 0x7FEB352DU));
    x = hn::Xor(hn::Xor(x, hn::ShiftRight<15>(x)), hn::Set(u32, static_cast<std::uint32_t>(key_ >> 32)));
    x = hn::ShiftRight<1>(hn::Mul(x, hn::Set(u32, 0x846CA68BU)));
    const Group::Tag tag;
    const Floats whole = hn::ConvertTo(tag, hn::BitCast(hn::RebindToSigned<Group::Tag>(), x));
    return hn::MulAdd(whole, hn::Set(tag, 0x1p-31F), hn::Set(tag, 0x1p-32F));
  }

  HWY_INLINE void store(RowMask drawn, BlockPlane& plane, std::size_t first, std::size_t k) const {
    if (free_ != nullptr) {
      const RowMask free = Group::mask(*free_, first, k);
      drawn = hn::Or(hn::And(free, drawn), hn::AndNot(free, Group::mask(plane, first, k)));
    }
    if constexpr (Group::kLanes >= 8) {
      auto* bytes = reinterpret_cast<std::uint8_t*>(plane.data());
      hn::StoreMaskBits(Group::Tag(), drawn, bytes + first / 8 + k * Group::kLanes / 8);
    } else {
      Word bits = 0;
      hn::StoreMaskBits(Group::Tag(), drawn, reinterpret_cast<std::uint8_t*>(&bits));
      const std::size_t shift = first % 64 + k * Group::kLanes;
      constexpr Word kLaneBits = (Word{1} << Group::kLanes) - 1;
      plane[first / 64] = (plane[first / 64] & ~(kLaneBits << shift)) | bits << shift;
    }
  }

  BlockPlane* planes_;
  const BlockPlane* free_;
  std::uint64_t key_;
};

HWY_INLINE void draw_from_odds(const Site<float>& site, const Drawer& drawer, float* odds) {
  const Floats one = hn::Set(Group::Tag(), 1);
  for (std::size_t first = 0; first < kBlockRows; first += Group::kRows) {
    if (!drawer.has_work(first)) continue;
    combine_levels<true>(site, first, odds);
#pragma GCC unroll 4
    for (std::size_t k = 0; k < 4; ++k) drawer.draw(one, odds + k * Group::kLanes, site.choices, first, k);
  }
}

void draw_from_log_odds(const Site<float>& site, const Drawer& drawer, float* odds) {
  const Group::Tag tag;
  // The floor keeps clear of denormal numbers, which are slow, and lies far below the smallest uniform.
  const Floats floor = hn::Set(tag, -60);
  for (std::size_t first = 0; first < kBlockRows; first += Group::kRows) {
    if (!drawer.has_work(first)) continue;
    combine_levels<false>(site, first, odds);
    for (std::size_t k = 0; k < 4; ++k) {
      float* const rows = odds + k * Group::kLanes;
      const Floats largest = largest_log_odds(rows, site.choices);
      for (float* at = rows; at < rows + site.choices * Group::kRows; at += Group::kRows) {
        hn::StoreU(hn::Exp(tag, hn::Max(hn::Sub(hn::LoadU(tag, at), largest), floor)), tag, at);
      }
      drawer.draw(hn::Exp(tag, hn::Max(hn::Neg(largest), floor)), rows, site.choices, first, k);
    }
  }
}

}  // namespace

void resample_rows(const FullConditionals& conditionals, bool uniform, const BlockPlane* free,
                   std::uint64_t seed, BlockPlane* planes) {
  static const std::vector<float> even_odds(kMaxLevels, 1);
  thread_local std::vector<float> storage(2 * kMaxLevels * Group::kRows);
  float* const odds = storage.data();
  for (VariableId v = 0; v < conditionals.size(); ++v) {
    const std::size_t choices = conditionals.levels(v) - 1;
    if (choices == 0 || (free != nullptr && !free[v].any())) continue;
    compute_products(conditionals, v, planes);
    const Drawer drawer(planes + conditionals.first_plane[v], free == nullptr ? nullptr : free + v,
                        random_bits(seed, v));
    const float* weights = &conditionals.quick_weights[conditionals.weights.start(v)];
    const Site<float> site = uniform ? Site<float>{planes, {}, even_odds.data(), choices}
                                     : Site<float>{planes, conditionals.inputs[v], weights, choices};
    if (!uniform && conditionals.needs_logs[v] != 0) {
      draw_from_log_odds(site, drawer, odds);
    } else if (choices == 1) {  // with the count known, the odds stay in registers
      float two_level_odds[Group::kRows];
      draw_from_odds({planes, site.inputs, site.weights, 1}, drawer, two_level_odds);
    } else {
      draw_from_odds(site, drawer, odds);
    }
  }
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

void resample_block(const FullConditionals& conditionals, bool uniform, const BlockPlane* free,
                    std::uint64_t seed, BlockPlane* planes) {
  HOPFIT_KERNEL(resample_rows)(conditionals, uniform, free, seed, planes);
}

}  // namespace hopfit
#endif
