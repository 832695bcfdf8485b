#include <algorithm>
#include <span>

#include "inference/levels/level_moments.hpp"

#include "data/vector_width.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inference/levels/level_kernels.cpp"
#include <hwy/foreach_target.h>

#include "inference/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace {

// Patterns are taken an octet at a time, so that one vector divides by their sums and takes the logarithms.
class LevelPass {
 public:
  explicit LevelPass(const LevelMoments::Pass& pass) : pass_(pass) {
    weights_ = memory_.reserve(kOctet * pass.width);
  }

  double run() {
    Octet log_z = Octet::all(0);
    for (std::size_t first = 0; first < pass_.patterns; first += kOctet) {
      const std::size_t count = std::min(kOctet, pass_.patterns - first);
      alignas(64) double sums[kOctet] = {1, 1, 1, 1, 1, 1, 1, 1};
      alignas(64) double scales[kOctet];
      for (std::size_t p = 0; p < count; ++p)
        sums[p] = multiply(holding(first + p), weights_ + p * pass_.width);
      const Octet counts = Octet::load(pass_.counts + first);
      log_z = log_z.plus_product(counts, Octet::load(sums).log());
      (counts * Octet::load(sums).inverse_or_zero()).store(scales);
      for (std::size_t p = 0; p < count; ++p) {
        const double* const weights = weights_ + p * pass_.width;
        if (pass_.totals != nullptr) {
          add_totals(holding(first + p), weights, scales[p]);
        } else {
          add_grams(holding(first + p), weights, scales[p], sums[p]);
        }
      }
    }
    return log_z.total();
  }

 private:
  using Holding = std::span<const std::uint16_t>;
  Holding holding(std::size_t pattern) const {
    return {pass_.holding + pattern * pass_.groups + 1, pass_.groups - 1};
  }

  // Calls visit(tile, first level) on strips of the levels, wide ones first.
  template <class Visit>
  HWY_INLINE void for_each_strip(const Visit& visit) const {
    const std::size_t width = pass_.width;
    std::size_t level = 0;
    for (; level + 4 * kDoubleLanes <= width; level += 4 * kDoubleLanes)
      visit(Tile<kDoubleLanes, 4>(), level);
    for (; level + 2 * kDoubleLanes <= width; level += 2 * kDoubleLanes)
      visit(Tile<kDoubleLanes, 2>(), level);
    if (level < width) visit(Tile<kDoubleLanes, 1>(), level);
  }

  HWY_INLINE double multiply(Holding rows, double* weights) const {
    const std::size_t width = pass_.width;
    auto sum = Tile<kDoubleLanes, 1>::all(0);
    for_each_strip([&]<class T>(T /*strip*/, std::size_t level) HOPFIT_INLINE_LAMBDA {
      const double* const odds = pass_.odds + level;
      T product = T::load(odds + rows[0] * width);
      for (const std::size_t row : rows.subspan(1)) product = product * T::load(odds + row * width);
      product.store(weights + level);
      sum.vectors[0] = hn::Add(sum[0], product.sum());
    });
    return sum.total();
  }

  HWY_INLINE void add_totals(Holding rows, const double* weights, double scale) const {
    const std::size_t width = pass_.width;
    for_each_strip([&]<class T>(T /*strip*/, std::size_t level) HOPFIT_INLINE_LAMBDA {
      double* const totals = pass_.totals + level;
      const T expected = T::load(weights + level) * T::all(scale);
      for (const std::size_t row : rows) expected.add_to(totals + row * width);
    });
  }

  HWY_INLINE void add_grams(Holding rows, const double* weights, double scale, double sum) const {
    constexpr double kSteepness = 4;  // the weight is p up to 0.8, and then falls to 0
    const std::size_t width = pass_.width;
    const std::size_t stride = pass_.rows * width;
    for_each_strip([&]<class T>(T /*strip*/, std::size_t level) HOPFIT_INLINE_LAMBDA {
      const T own = T::load(weights + level);
      const T weight = (T::all(0) - own).max((own - T::all(sum)) * T::all(kSteepness)) * T::all(-scale);
      for (std::size_t g = 0; g < rows.size(); ++g) {
        double* const grams = pass_.grams + rows[g] * stride + level;
        if (rows[g] + 1U == pass_.rows) continue;
        for (const std::size_t row : rows.subspan(g)) weight.add_to(grams + row * width);
      }
    });
  }

  const LevelMoments::Pass pass_;
  AlignedDoubles memory_;
  double* weights_;
};

}  // namespace

double level_pass_kernel(const LevelMoments::Pass& pass) { return LevelPass(pass).run(); }

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

double run_level_pass(const LevelMoments::Pass& pass) { return HOPFIT_KERNEL(level_pass_kernel)(pass); }

}  // namespace hopfit
#endif
