#include "inference/sampling/gibbs_kernels.hpp"

#include <bit>
#include <numeric>
#include <ranges>

#include "inference/random.hpp"
#include "model/limits.hpp"

#include "data/vector_width.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inference/sampling/gibbs_kernels.cpp"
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
  HWY_INLINE Drawer(const ChainBlock& block, VariableId v)
      : planes_(block.planes + block.conditionals->first_plane[v]),
        free_(block.free == nullptr || !(~block.free[v]).any() ? nullptr : block.free + v),
        key_(random_bits(block.seed, v)),
        first_row_(block.first_row),
        rows_(block.rows),
        stream_mask_(block.streams - 1) {}

  HWY_INLINE std::size_t first_row() const { return first_row_; }
  HWY_INLINE std::size_t rows() const { return rows_; }
  HWY_INLINE bool has_work(std::size_t first) const {
    return free_ == nullptr || Group::bits(*free_, first) != 0;
  }

  // For each row of vector k, `baseline` or the one of `others`, a level every kRows, that is its own.
  HWY_INLINE Floats at_own_level(Floats baseline, const float* others, std::size_t choices, std::size_t first,
                                 std::size_t k) const {
    for (std::size_t l = 0; l < choices; ++l) {
      baseline = hn::IfThenElse(Group::mask(planes_[l], first, k),
                                hn::LoadU(Group::Tag(), others + l * Group::kRows), baseline);
    }
    return baseline;
  }

  HWY_INLINE void add_where_free(Floats values, std::size_t first, std::size_t k, float* sums) const {
    if (free_ != nullptr) values = hn::IfThenElseZero(Group::mask(*free_, first, k), values);
    sums += first + k * Group::kLanes;
    hn::StoreU(hn::Add(hn::LoadU(Group::Tag(), sums), values), Group::Tag(), sums);
  }

  // As draw(), but from log-odds, which it overwrites.
  HWY_INLINE void draw_by_logs(float* logs, std::size_t choices, std::size_t first, std::size_t k) const {
    const Group::Tag tag;
    // The floor keeps clear of denormal numbers, which are slow, and lies far below the smallest uniform.
    const Floats floor = hn::Set(tag, -60);
    if (choices == 1) {
      hn::StoreU(hn::Exp(tag, hn::Min(hn::Max(hn::LoadU(tag, logs), floor), hn::Neg(floor))), tag, logs);
      return draw(hn::Set(tag, 1), logs, 1, first, k);
    }
    const Floats largest = largest_log_odds(logs, choices);
    for (float* at = logs; at < logs + choices * Group::kRows; at += Group::kRows)
      hn::StoreU(hn::Exp(tag, hn::Max(hn::Sub(hn::LoadU(tag, at), largest), floor)), tag, at);
    draw(hn::Exp(tag, hn::Max(hn::Neg(largest), floor)), logs, choices, first, k);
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
    auto x =
        hn::Xor(hn::Load(u32, &kRowKeys[row & stream_mask_]), hn::Set(u32, static_cast<std::uint32_t>(key_)));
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
  std::size_t first_row_, rows_, stream_mask_;
};

HWY_INLINE void draw_from_odds(const Site<float>& site, const Drawer& drawer, float* odds) {
  const Floats one = hn::Set(Group::Tag(), 1);
  for (std::size_t first = drawer.first_row(); first < drawer.rows(); first += Group::kRows) {
    if (!drawer.has_work(first)) continue;
    combine_levels<true>(site, first, odds);
#pragma GCC unroll 4
    for (std::size_t k = 0; k < 4; ++k) drawer.draw(one, odds + k * Group::kLanes, site.choices, first, k);
  }
}

void draw_from_log_odds(const Site<float>& site, const Drawer& drawer, float* odds) {
  for (std::size_t first = drawer.first_row(); first < drawer.rows(); first += Group::kRows) {
    if (!drawer.has_work(first)) continue;
    combine_levels<false>(site, first, odds);
    for (std::size_t k = 0; k < 4; ++k) drawer.draw_by_logs(odds + k * Group::kLanes, site.choices, first, k);
  }
}

// Room for what combine_levels() writes.
constexpr std::size_t kLevelsRoom = 2 * kMaxLevels * Group::kRows;

// One variable's step on a bridge. `centre` gives each row's log-probability of every level.
HWY_INLINE void draw_between(const Site<float>& model, const Site<float>& centre, const Drawer& drawer,
                             float power, float* room, float* gains, float* centre_logs) {
  const Group::Tag tag;
  const std::size_t choices = model.choices;
  float* const mixed = room + 2 * (choices + 1) * Group::kRows;
  float* const bases = mixed + (choices + 1) * Group::kRows;
  for (std::size_t first = drawer.first_row(); first < drawer.rows(); first += Group::kRows) {
    if (!drawer.has_work(first)) continue;
    combine_levels<false>(model, first, room);
    combine_levels<false>(centre, first, bases);
    for (std::size_t k = 0, at = 0; k < 4; ++k, at += Group::kLanes) {
      const Floats baseline = hn::LoadU(tag, bases + at);
      const Floats before = drawer.at_own_level(hn::Zero(tag), room + at, choices, first, k);
      for (std::size_t i = at; i < choices * Group::kRows; i += Group::kRows) {
        const Floats from = hn::Sub(hn::LoadU(tag, bases + Group::kRows + i), baseline);
        hn::StoreU(hn::MulAdd(hn::Set(tag, power), hn::Sub(hn::LoadU(tag, room + i), from), from), tag,
                   mixed + i);
      }
      drawer.draw_by_logs(mixed + at, choices, first, k);
      const Floats after = drawer.at_own_level(hn::Zero(tag), room + at, choices, first, k);
      drawer.add_where_free(hn::Sub(after, before), first, k, gains);
      drawer.add_where_free(drawer.at_own_level(baseline, bases + Group::kRows + at, choices, first, k),
                            first, k, centre_logs);
    }
  }
}

HWY_INLINE bool is_held(const ChainBlock& block, VariableId v) {
  return block.conditionals->levels(v) == 1 || (block.free != nullptr && !block.free[v].any());
}

template <class Variables>
HWY_INLINE void resample_each(const ChainBlock& block, const Variables& variables, bool uniform) {
  static const std::vector<float> even_odds(kMaxLevels, 1);
  thread_local std::vector<float> storage(kLevelsRoom);
  float* const odds = storage.data();
  const FullConditionals& conditionals = *block.conditionals;
  BlockPlane* const planes = block.planes;
  for (const VariableId v : variables) {
    if (is_held(block, v)) continue;
    const std::size_t choices = conditionals.levels(v) - 1;
    compute_products(conditionals, v, planes);
    const Drawer drawer(block, v);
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

}  // namespace

void resample_rows(const ChainBlock& block, bool uniform) {
  resample_each(block, std::views::iota(VariableId{0}, static_cast<VariableId>(block.conditionals->size())),
                uniform);
}

void resample_rows_of_group(const ChainBlock& block, std::span<const VariableId> variables) {
  resample_each(block, variables, false);
}

void resample_rows_between(const ChainBlock& block, const Centres& centres, const BlockPlane* tags,
                           float power, bool backwards, float* gains, float* centre_logs) {
  thread_local std::vector<float> room(3 * kLevelsRoom);
  thread_local std::vector<float> weights;
  std::vector<std::uint32_t> all_tags(centres.count);
  std::iota(all_tags.begin(), all_tags.end(), 0);
  const FullConditionals& conditionals = *block.conditionals;
  for (std::size_t step = 0; step < centres.variables.size(); ++step) {
    const std::size_t i = backwards ? centres.variables.size() - 1 - step : step;
    const VariableId v = centres.variables[i];
    if (is_held(block, v)) continue;
    compute_products(conditionals, v, block.planes);
    weights.assign(conditionals.weights[v].begin(), conditionals.weights[v].end());
    const auto draw = [&](std::size_t choices) HWY_ATTR {
      draw_between({block.planes, conditionals.inputs[v], weights.data(), choices},
                   {tags, all_tags, centres.logs[i].data(), choices + 1}, Drawer(block, v), power,
                   room.data(), gains, centre_logs);
    };
    conditionals.levels(v) == 2 ? draw(1) : draw(conditionals.levels(v) - 1);
  }
}

void add_rows_centre_logs(const ChainBlock& block, const Centres& centres, std::size_t centre, float* sums) {
  const Group::Tag tag;
  for (std::size_t i = 0; i < centres.variables.size(); ++i) {
    const VariableId v = centres.variables[i];
    if (is_held(block, v)) continue;
    const Drawer drawer(block, v);
    const std::size_t levels = block.conditionals->levels(v);
    const BlockPlane* const own = block.planes + block.conditionals->first_plane[v];
    const float* const logs = &centres.logs[i][(centre + 1) * levels];
    for (std::size_t first = 0; first < block.rows; first += Group::kRows) {
      for (std::size_t k = 0; k < 4; ++k) {
        Floats found = hn::Set(tag, logs[0]);
        for (std::size_t l = 1; l < levels; ++l)
          found = hn::IfThenElse(Group::mask(own[l - 1], first, k), hn::Set(tag, logs[l]), found);
        drawer.add_where_free(found, first, k, sums);
      }
    }
  }
}

// Plain code, but compiled for each instruction set, which gives it the processor's population count.
void tally_rows_levels(std::span<const BlockPlane> planes, std::span<const BlockPlane> tags,
                       const std::uint32_t* tag_sizes, std::size_t words, double* counts) {
  for (const BlockPlane& tag : tags) {
    int at_baseline = static_cast<int>(*tag_sizes++);
    double* const baseline = counts++;
    for (const BlockPlane& plane : planes) {
      int common = 0;
      for (std::size_t w = 0; w < kBlockWords && w < words; ++w) common += std::popcount(plane[w] & tag[w]);
      at_baseline -= common;
      *counts++ += common;
    }
    *baseline += at_baseline;
  }
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

void resample_block(const ChainBlock& block, bool uniform) { HOPFIT_KERNEL(resample_rows)(block, uniform); }

void resample_group(const ChainBlock& block, std::span<const VariableId> variables) {
  HOPFIT_KERNEL(resample_rows_of_group)(block, variables);
}

void resample_between(const ChainBlock& block, const Centres& centres, const BlockPlane* tags, float power,
                      bool backwards, float* gains, float* centre_logs) {
  HOPFIT_KERNEL(resample_rows_between)(block, centres, tags, power, backwards, gains, centre_logs);
}

void add_centre_logs(const ChainBlock& block, const Centres& centres, std::size_t centre, float* sums) {
  HOPFIT_KERNEL(add_rows_centre_logs)(block, centres, centre, sums);
}

void tally_levels(std::span<const BlockPlane> planes, std::span<const BlockPlane> tags,
                  const std::uint32_t* tag_sizes, std::size_t words, double* counts) {
  HOPFIT_KERNEL(tally_rows_levels)(planes, tags, tag_sizes, words, counts);
}

}  // namespace hopfit
#endif
