// The information matrix's sums for blocks with many binary covariates, by the method of four Russians.
#if defined(HOPFIT_KEYED_SUMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HOPFIT_KEYED_SUMS_INL
#undef HOPFIT_KEYED_SUMS_INL
#else
#define HOPFIT_KEYED_SUMS_INL
#endif

#include <algorithm>
#include <array>

#include "inference/conditional/conditional_kernels.hpp"
#include "inference/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {

/// The patterns are sorted by the key that a few covariates of one band spell. Those with one key then add
/// up their covariances times an octet of the other band's. So one addition serves 48 pairs of covariates.
class KeyedSums {
 public:
  /// `covariances` has CovarianceTape::kStretch numbers for each keyed entry, from pattern `first` on.
  KeyedSums(const ConditionalPass& pass, const double* covariances, std::size_t first)
      : pass_(pass), covariances_(covariances), keys_(pass.patterns->keys_from(first)) {}

  void add(const CovarianceTape::Block& block) {
    const auto& [keyed, spread] = pass_.tape->longer_first(block);
    const std::vector<Sorted>& chunks = keys_.sorted_by_chunks(keyed.covariates);
    const std::vector<Word>& bits = keys_.bits_by_pattern(spread.covariates);
    const std::size_t stride = whole_octets(spread.covariates.size());
    double* sums = pass_.sums + block.first_sum;
    for (std::size_t entry = 0; entry < block.entries; ++entry) {
      const double* const values = covariances_ + (block.first_keyed + entry) * kStretch;
      for (std::size_t chunk = 0; chunk < chunks.size(); ++chunk, sums += kBits * stride) {
        const std::size_t end = keyed.covariates == spread.covariates
                                    ? std::min(stride, whole_octets((chunk + 1) * kBits))
                                    : stride;
        for (std::size_t d = 0; d < end; d += kStrip * kOctet)
          add_strip<kStrip>((end - d) / kOctet, chunks[chunk], values, &bits[d / 64 * kStretch], d % 64,
                            sums + d, stride);
      }
    }
  }

 private:
  using Sorted = PatternKeys::Sorted;
  static constexpr std::size_t kBits = PatternKeys::kBits;
  static constexpr std::size_t kKeys = PatternKeys::kKeys;
  static constexpr std::size_t kStretch = PatternKeys::kStretch;
  static constexpr std::size_t kStrip = kDoubleLanes == 8 ? 8 : 4;  // octets whose sums stay in registers

  // The octet of 0 and 1 for each byte.
  alignas(64) static constexpr auto kLanesOf = [] {
    std::array<double, 256 * kOctet> lanes{};
    for (std::size_t i = 0; i < lanes.size(); ++i)
      lanes[i] = static_cast<double>(i / kOctet >> i % kOctet & 1);
    return lanes;
  }();

  template <std::size_t kCount>
  static void add_strip(std::size_t octets, const Sorted& sorted, const double* values, const Word* bits,
                        std::size_t shift, double* sums, std::size_t stride) {
    if constexpr (kCount > 1) {
      if (octets < kCount) return add_strip<kCount - 1>(octets, sorted, values, bits, shift, sums, stride);
    }
    alignas(64) double tables[kCount][kKeys * kOctet];
    for (std::size_t key = 1; key < kKeys; ++key) {
      Octet totals[kCount];
#pragma GCC unroll 8
      for (Octet& total : totals) total = Octet::all(0);
      for (std::size_t k = sorted.starts[key]; k < sorted.starts[key + 1]; ++k) {
        const Octet value = Octet::all(values[sorted.patterns[k]]);
        const Word word = bits[sorted.patterns[k]] >> shift;
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kCount; ++i)
          totals[i] =
              totals[i].plus_product(value, Octet::load(&kLanesOf[(word >> kOctet * i & 255) * kOctet]));
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kCount; ++i) totals[i].store(tables[i] + key * kOctet);
    }
    for (std::size_t i = 0; i < kCount; ++i) fold(tables[i], sums + i * kOctet, stride);
  }

  // Adds to row b of `sums` the octets whose keys have bit b. Each step sums the highest bit out.
  static HWY_NOINLINE void fold(double* table, double* sums, std::size_t stride) {
    for (std::size_t bit = kBits; bit-- > 0;) {
      const std::size_t half = kOctet << bit;
      Octet sum = Octet::load(table + half);
      for (std::size_t i = kOctet; i < half; i += kOctet) {
        const Octet upper = Octet::load(table + half + i);
        upper.add_to(table + i);
        sum = sum + upper;
      }
      sum.add_to(sums + bit * stride);
    }
  }

  const ConditionalPass& pass_;
  const double* covariances_;
  PatternKeys& keys_;
};

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
