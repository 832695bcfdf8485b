#include <algorithm>

#include "estimate/sandwich_kernels.hpp"

#include "data/vector_width.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "estimate/sandwich_kernels.cpp"
#include <hwy/foreach_target.h>

#include "inference/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace {

// A row's effect on eight estimates is the sum of its chunks' entries, less the mean for its pattern.
class EffectSums {
 public:
  EffectSums(const SandwichPass& pass, const double* influence) : pass_(pass), influence_(influence) {}

  void add_squares(double* sums) const {
    const ClusterDesign& design = pass_.table->design;
    const std::size_t patterns = pass_.table->pattern_count;
    double* const means = pass_.memory->filled((patterns + pass_.chunks->keys + design.size()) * kOctet, 0);
    double* const entries = means + patterns * kOctet;
    double* const by_cluster = entries + pass_.chunks->keys * kOctet;
    for (std::size_t word = 0; 64 * word < patterns; ++word) subtract_means(word, means);
    for (const RowChunks::Cube& cube : pass_.chunks->cubes) {
      const Octet effect = influence(cube.parameter);
      for (std::uint32_t free = cube.free;; free = (free - 1) & cube.free) {
        effect.add_to(entries + (cube.first_key + free) * kOctet);
        if (free == 0) break;
      }
    }
    Octet sum = Octet::all(0);
    for (std::size_t first = 0; first < pass_.table->row_weights.size(); first += kBlockRows)
      sum = sum + (design.empty() ? sum_block<false>(first, means, entries, nullptr)
                                  : sum_block<true>(first, means, entries, by_cluster));
    sum.add_to(sums);
    design.add_variances({by_cluster, design.size() * kOctet}, kOctet, sums);
  }

 private:
  static constexpr std::size_t kBlockRows = 512;
  static constexpr std::size_t kTogether = 4;  // chunks, to spare loads and stores of the effects

  HWY_INLINE Octet influence(std::size_t parameter) const {
    return Octet::load(influence_ + parameter * kOctet);
  }

  void subtract_means(std::size_t word, double* out) const {
    const ConditionalPlan& plan = *pass_.plan;
    const PatternPlanes& patterns = *pass_.patterns;
    out += 64 * word * kOctet;
    for (const ConditionalPlan::Factor& factor : plan.factors) {
      const double* const means = pass_.means + 64 * word * plan.feature_count + factor.first_feature;
      for (std::size_t c = 0; c < factor.covariates.size(); ++c) {
        const Word holds = rows_in_word(patterns.count, word) &
                           patterns.covariates[factor.covariates[c] * plane_words(patterns.count) + word];
        for (Word rest = holds; rest != 0; rest &= rest - 1) {
          const std::size_t p = std::countr_zero(rest);
          Octet sum = Octet::load(out + p * kOctet);
          for (std::size_t f = 0; f < factor.features(); ++f)
            sum = sum.plus_product(Octet::all(-means[p * plan.feature_count + f]),
                                   influence(factor.parameter(f, c)));
          sum.store(out + p * kOctet);
        }
      }
    }
  }

  template <bool kHasClusters>
  Octet sum_block(std::size_t first, const double* means, const double* entries, double* by_cluster) const {
    const RowChunks& chunks = *pass_.chunks;
    const std::uint32_t* const patterns = &pass_.table->row_patterns[first];
    const double* const weights = &pass_.table->row_weights[first];
    HWY_ALIGN double effects[kBlockRows * kOctet];
    std::uint16_t keys[kTogether][kBlockRows];
    Octet sum = Octet::all(0);
    for (std::size_t chunk = 0; chunk < chunks.planes.size(); chunk += kTogether) {
      const double* tables[kTogether];
      for (std::size_t i = 0; i < kTogether; ++i)
        tables[i] = entries + chunks.read_keys(chunk + i, first / 64, kBlockRows / 64, keys[i]) * kOctet;
      const bool last = chunk + kTogether >= chunks.planes.size();
      for (std::size_t row = 0; row < kBlockRows; ++row) {
        Octet effect = Octet::load(chunk == 0 ? means + patterns[row] * kOctet : effects + row * kOctet);
#pragma GCC unroll 4
        for (std::size_t i = 0; i < kTogether; ++i)
          effect = effect + Octet::load(tables[i] + keys[i][row] * kOctet);
        if (!last) {
          effect.store(effects + row * kOctet);
        } else if constexpr (kHasClusters) {
          (effect * Octet::all(weights[row]))
              .add_to(by_cluster + pass_.table->design.of_row[first + row] * kOctet);
        } else {
          sum = sum + effect * effect * Octet::all(weights[row]);
        }
      }
    }
    return sum;
  }

  const SandwichPass& pass_;
  const double* influence_;
};

}  // namespace

void add_squared_effects_kernel(const SandwichPass& pass, const double* influence, double* sums) {
  EffectSums(pass, influence).add_squares(sums);
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

void add_squared_effects(const SandwichPass& pass, const double* influence, double* sums) {
  HOPFIT_KERNEL(add_squared_effects_kernel)(pass, influence, sums);
}

}  // namespace hopfit
#endif
