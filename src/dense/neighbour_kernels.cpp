#include "dense/neighbour_kernels.hpp"

#include <algorithm>
#include <limits>

#include "data/vector_width.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/neighbour_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using ByteTag = hn::CappedTag<std::uint8_t, 64>;
constexpr std::size_t kByteLanes = hn::MaxLanes(ByteTag());
constexpr std::size_t kRowVectors = 4;
constexpr std::size_t kRowsAtOnce = kRowVectors * kByteLanes;

// Sets each row's mismatches at up to 255 sites. Returns false as soon as all have more than `most`.
HWY_INLINE bool count_mismatches(const std::uint8_t* letters, const std::uint8_t* sequence, std::size_t sites,
                                 std::size_t most, std::uint8_t* mismatches) {
  constexpr std::size_t kSitesBetweenLooks = 12;
  const ByteTag tag;
  hn::Vec<ByteTag> matches[kRowVectors];
  for (auto& count : matches) count = hn::Zero(tag);
  for (std::size_t site = 0; site < sites;) {
    for (const std::size_t end = std::min(sites, std::max(site, most) + kSitesBetweenLooks); site < end;
         ++site) {
      const auto letter = hn::Set(tag, sequence[site]);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kRowVectors; ++v) {
        const auto same = hn::Eq(letter, hn::LoadU(tag, letters + site * kPanelRows + v * kByteLanes));
#if HWY_TARGET <= HWY_AVX3
        matches[v] = hn::IfThenElse(same, hn::Add(matches[v], hn::Set(tag, 1)), matches[v]);
#else
        matches[v] = hn::Sub(matches[v], hn::VecFromMask(tag, same));
#endif
      }
    }
    const auto best = hn::Max(hn::Max(matches[0], matches[1]), hn::Max(matches[2], matches[3]));
    if (site > most && hn::AllTrue(tag, hn::Lt(best, hn::Set(tag, static_cast<std::uint8_t>(site - most)))))
      return false;
  }
  for (std::size_t v = 0; v < kRowVectors; ++v)
    hn::StoreU(hn::Sub(hn::Set(tag, static_cast<std::uint8_t>(sites)), matches[v]), tag,
               mismatches + v * kByteLanes);
  return true;
}

// Returns false if no row is a neighbour.
HWY_INLINE bool total_mismatches(const Panel& panel, std::size_t first, const std::uint8_t* sequence,
                                 std::uint32_t* totals) {
  constexpr std::size_t kMostSites = std::numeric_limits<std::uint8_t>::max();
  std::uint32_t fewest = 0;
  for (std::size_t site = 0; site == 0 || site < panel.sites; site += kMostSites) {
    std::uint8_t mismatches[kRowsAtOnce];
    if (fewest > panel.most_mismatches ||
        !count_mismatches(panel.letters + site * kPanelRows + first, sequence + site,
                          std::min(kMostSites, panel.sites - site), panel.most_mismatches - fewest,
                          mismatches))
      return false;
    if (site == 0) std::fill_n(totals, kRowsAtOnce, 0);
    fewest = ~0U;
    for (std::size_t row = 0; row < kRowsAtOnce; ++row)
      fewest = std::min(fewest, totals[row] += mismatches[row]);
  }
  return true;
}

}  // namespace

std::size_t neighbours_kernel(const Panel& panel, const std::uint8_t* sequence, std::uint8_t* rows) {
  const hn::CappedTag<std::uint32_t, 16> tag;
  const auto too_many = hn::Set(tag, static_cast<std::uint32_t>(panel.most_mismatches + 1));
  std::size_t count = 0;
  for (std::size_t first = 0; first < kPanelRows; first += kRowsAtOnce) {
    std::uint32_t totals[kRowsAtOnce];
    if (!total_mismatches(panel, first, sequence, totals)) continue;
    for (std::size_t start = 0; start < kRowsAtOnce; start += hn::Lanes(tag)) {
      if (hn::AllFalse(tag, hn::Lt(hn::LoadU(tag, totals + start), too_many))) continue;
      for (std::size_t row = start; row < start + hn::Lanes(tag); ++row) {
        rows[count] = static_cast<std::uint8_t>(first + row);
        count += totals[row] <= panel.most_mismatches ? 1 : 0;
      }
    }
  }
  return count;
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

std::size_t find_neighbours(const Panel& panel, const std::uint8_t* sequence, std::uint8_t* rows) {
  return HOPFIT_KERNEL(neighbours_kernel)(panel, sequence, rows);
}

}  // namespace hopfit
#endif
