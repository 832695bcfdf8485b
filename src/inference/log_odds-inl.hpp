// One variable's log-odds in a few vectors of rows, for sampling (float) and for scoring (double).
#if defined(HOPFIT_LOG_ODDS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HOPFIT_LOG_ODDS_INL
#undef HOPFIT_LOG_ODDS_INL
#else
#define HOPFIT_LOG_ODDS_INL
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <algorithm>

#include "inference/full_conditionals.hpp"
#include "inference/row_block.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Four vectors of rows: enough independent sums to hide an addition's latency.
template <class Real>
struct RowGroup {
  static constexpr std::size_t kLanes = HWY_MIN(HWY_LANES(Real), 64 / sizeof(Real));
  static constexpr std::size_t kRows = 4 * kLanes;
  using Tag = hn::CappedTag<Real, kLanes>;

  /// The plane's bits for vector `k` of the group that begins at row `first`.
  static HWY_INLINE hn::Mask<Tag> mask(const BlockPlane& plane, std::size_t first, std::size_t k) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(plane.data());
    if constexpr (kLanes >= 8) return hn::LoadMaskBits(Tag(), bytes + first / 8 + k * kLanes / 8);
    const Word shifted = plane[first / 64] >> (first % 64 + k * kLanes);
    return hn::LoadMaskBits(Tag(), reinterpret_cast<const std::uint8_t*>(&shifted));
  }

  static HWY_INLINE Word bits(const BlockPlane& plane, std::size_t first) {
    return plane[first / 64] >> (first % 64) & ~Word{0} >> (64 - kRows);
  }
};

/// One variable's part of FullConditionals.
template <class Real>
struct Site {
  const BlockPlane* planes;
  std::span<const std::uint32_t> inputs;
  const Real* weights;
  std::size_t choices;  ///< the levels less the baseline
};

HWY_INLINE void compute_products(const FullConditionals& conditionals, VariableId v, BlockPlane* planes) {
  const auto products = conditionals.products[v];
  BlockPlane* product = planes + conditionals.state_planes();
  for (std::size_t i = 0; i < products.size(); i += products[i] + 1, ++product) {
    *product = planes[products[i + 1]];
    for (std::size_t j = 2; j <= products[i]; ++j) *product = *product & planes[products[i + j]];
  }
}

/// Combines one level's weights, by product or by sum, for the group that begins at row `first`.
template <bool kMultiply, class Real>
HWY_INLINE void combine_level(const Site<Real>& site, std::size_t choice, std::size_t first, Real* out) {
  using Group = RowGroup<Real>;
  const typename Group::Tag tag;
  const Real* weight = site.weights + choice;
  auto a = hn::Set(tag, *weight);
  auto b = a;
  auto c = a;
  auto d = a;
  for (const std::uint32_t input : site.inputs) {
    weight += site.choices;
    const auto w = hn::Set(tag, *weight);
    const BlockPlane& plane = site.planes[input];
    a = hn::IfThenElse(Group::mask(plane, first, 0), kMultiply ? hn::Mul(a, w) : hn::Add(a, w), a);
    b = hn::IfThenElse(Group::mask(plane, first, 1), kMultiply ? hn::Mul(b, w) : hn::Add(b, w), b);
    c = hn::IfThenElse(Group::mask(plane, first, 2), kMultiply ? hn::Mul(c, w) : hn::Add(c, w), c);
    d = hn::IfThenElse(Group::mask(plane, first, 3), kMultiply ? hn::Mul(d, w) : hn::Add(d, w), d);
  }
  hn::StoreU(a, tag, out);
  hn::StoreU(b, tag, out + Group::kLanes);
  hn::StoreU(c, tag, out + 2 * Group::kLanes);
  hn::StoreU(d, tag, out + 3 * Group::kLanes);
}

/// With many levels few inputs are set in a row, so it pays to visit only those, vectorising across levels.
template <bool kMultiply, class Real>
HWY_NOINLINE void combine_row_by_row(const Site<Real>& site, std::size_t first, Real* out) {
  using Group = RowGroup<Real>;
  const std::size_t choices = site.choices;
  Real* const by_row = out + choices * Group::kRows;
  for (std::size_t r = 0; r < Group::kRows; ++r) std::copy_n(site.weights, choices, by_row + r * choices);
  const Real* weights = site.weights;
  for (const std::uint32_t input : site.inputs) {
    weights += choices;
    for (Word rest = Group::bits(site.planes[input], first); rest != 0; rest &= rest - 1) {
      Real* HWY_RESTRICT row = by_row + std::countr_zero(rest) * choices;
      for (std::size_t l = 0; l < choices; ++l)
        row[l] = kMultiply ? row[l] * weights[l] : row[l] + weights[l];
    }
  }
  for (std::size_t l = 0; l < choices; ++l) {
    for (std::size_t r = 0; r < Group::kRows; ++r) out[l * Group::kRows + r] = by_row[r * choices + l];
  }
}

/// Leaves non-baseline level l of the group's row r in out[(l - 1) * kRows + r], and uses as much again.
template <bool kMultiply, class Real>
HWY_INLINE void combine_levels(const Site<Real>& site, std::size_t first, Real* out) {
  constexpr std::size_t kManyLevels = 16;
  if (site.choices >= kManyLevels) return combine_row_by_row<kMultiply>(site, first, out);
  for (std::size_t l = 0; l < site.choices; ++l) {
    combine_level<kMultiply>(site, l, first, out + l * RowGroup<Real>::kRows);
  }
}

/// The largest of one vector of rows' log-odds, the baseline's zero included.
template <class Real>
HWY_INLINE auto largest_log_odds(const Real* log_odds, std::size_t choices) {
  const typename RowGroup<Real>::Tag tag;
  auto largest = hn::Zero(tag);
  for (std::size_t l = 0; l < choices; ++l) {
    largest = hn::Max(largest, hn::LoadU(tag, log_odds + l * RowGroup<Real>::kRows));
  }
  return largest;
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
