#include "dense/conditional_kernels.hpp"

#include <algorithm>

#include "data/vector_width.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/conditional_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

template <class Real>
using Tag = hn::CappedTag<Real, kVectorBytes / sizeof(Real)>;
template <class Real>
using Vector = hn::Vec<Tag<Real>>;
template <class Real>
constexpr std::size_t kLanes = hn::MaxLanes(Tag<Real>());

constexpr std::size_t kMostSums = 12;  // that stay in registers

// For kVectors vectors of each row, or fewer if `vectors` is less.
template <std::size_t kVectors, class Real>
void add_listed_strip(const IndexLists& lists, const Real* from, std::size_t width, std::size_t vectors,
                      Real* out) {
  if constexpr (kVectors > 1) {
    if (vectors < kVectors) return add_listed_strip<kVectors - 1>(lists, from, width, vectors, out);
  }
  const Tag<Real> tag;
  for (std::size_t list = 0, count = lists.rows.size(); list < count; ++list) {
    Real* const target = out + lists.rows[list] * width;
    for (std::size_t v = 0; v < kVectors; v += kVectorBytes / sizeof(Vector<Real>))
      __builtin_prefetch(target + v * kLanes<Real>);
    Vector<Real> sums[kVectors];
    for (auto& sum : sums) sum = hn::Zero(tag);
    for (const std::size_t index : lists.lists[list]) {
      const Real* const row = from + index * width;
#pragma GCC unroll 12
      for (std::size_t v = 0; v < kVectors; ++v)
        sums[v] = hn::Add(sums[v], hn::Load(tag, row + v * kLanes<Real>));
    }
#pragma GCC unroll 12
    for (std::size_t v = 0; v < kVectors; ++v)
      hn::Store(hn::Add(sums[v], hn::Load(tag, target + v * kLanes<Real>)), tag, target + v * kLanes<Real>);
  }
}

// How a vector gets its factors: one number for all lanes, 16 bytes repeated, or a number for each lane.
enum class Spread : std::uint8_t { kOne, kRepeated, kEach };

template <Spread kSpread, class Real>
HWY_INLINE Vector<Real> spread(const Real* from) {
  if constexpr (kSpread == Spread::kOne) return hn::Set(Tag<Real>(), *from);
  if constexpr (kSpread == Spread::kRepeated) return hn::LoadDup128(Tag<Real>(), from);
  return hn::LoadU(Tag<Real>(), from);
}

template <Spread kSpread, std::size_t kRows, class Real>
void multiply_rows(StridedRows<const Real> left, StridedRows<const Real> right, ProductShape shape,
                   std::size_t lanes, StridedRows<Real> out) {
  const Tag<Real> tag;
  for (; shape.rows >= kRows; shape.rows -= kRows, left.data = left[kRows], out.data = out[kRows]) {
    for (std::size_t column = 0; column < shape.width; column += kLanes<Real>) {
      Vector<Real> sums[kRows];
      for (auto& sum : sums) sum = hn::Zero(tag);
      const Real* factors = left.data + (column & (lanes - 1));
      for (std::size_t k = 0; k < shape.depth; ++k, factors += lanes) {
        const auto term = hn::LoadU(tag, right[k] + column);
#pragma GCC unroll 10
        for (std::size_t r = 0; r < kRows; ++r)
          sums[r] = hn::MulAdd(spread<kSpread>(factors + r * left.stride), term, sums[r]);
      }
#pragma GCC unroll 10
      for (std::size_t r = 0; r < kRows; ++r) hn::StoreU(sums[r], tag, out[r] + column);
    }
  }
  if constexpr (kRows > 1) multiply_rows<kSpread, kRows / 2>(left, right, shape, lanes, out);
}

// Stores a vector, or where it repeats a tile's sites, its 16-byte parts combined.
template <Spread kSpread, class Part, class Combine, class Real>
HWY_INLINE void store_folded(Part tag, hn::Vec<Part> vector, const Combine& combine, Real* out) {
  if constexpr (kSpread == Spread::kRepeated && hn::MaxLanes(Part()) * sizeof(Real) > 16) {
    const hn::Half<Part> half;
    store_folded<kSpread>(half, combine(hn::LowerHalf(half, vector), UpperHalf(half, vector)), combine, out);
  } else {
    hn::StoreU(vector, tag, out);
  }
}

struct Larger {
  template <class V>
  HWY_INLINE V operator()(V a, V b) const {
    return hn::Max(a, b);
  }
};
struct Summed {
  template <class V>
  HWY_INLINE V operator()(V a, V b) const {
    return hn::Add(a, b);
  }
};

template <class V>
HWY_INLINE V exp_of(V logit) {
  const hn::DFromV<V> tag;
  return hn::Exp(tag, hn::Max(logit, hn::Set(tag, -50)));  // less would lead to denormal numbers
}

// A few rows at a time and in stages, so that no step waits for the one before it.
template <Spread kSpread, class Real>
class Softmax {
 public:
  explicit Softmax(const TileLogits<Real>& logits)
      : logits_(logits),
        lanes_(logits.tile.lanes),
        width_(logits.tile.width),
        step_(std::max(lanes_, kLanes<Real>)) {}

  double run(std::size_t first_row) {
    values_ = logits_.values + first_row * width_;
    std::copy_n(logits_.block.symbols_of(logits_.tile) + first_row * lanes_, kRows * lanes_, observed_);
    std::copy_n(&logits_.block.weights[first_row], kRows, weights_);
    find_tops();
    const double observed_logits = exponentiate();
    normalise();
    return subtract_observed() - observed_logits;
  }

 private:
  static constexpr std::size_t kRows = DenseBlock::kRowsAtOnce;
  static constexpr std::size_t kMostLanes = 4 * kVectorBytes / sizeof(Real);
  static constexpr Tag<Real> kTag{};

  static HWY_INLINE double total_of(Vector<Real> vector) { return hn::GetLane(hn::SumOfLanes(kTag, vector)); }

  void find_tops() {
    for (std::size_t row = 0; row < kRows; ++row) {
      for (std::size_t lane = 0; lane < step_; lane += kLanes<Real>) {
        auto top = hn::Zero(kTag);
        for (std::size_t c = lane; c < width_; c += step_)
          top = hn::Max(top, hn::Load(kTag, values_ + row * width_ + c));
        store_folded<kSpread>(kTag, top, Larger(), tops_ + row * lanes_ + lane);
      }
    }
  }

  // Returns the weighted sum of the observed levels' logits.
  double exponentiate() {
    auto total = hn::Zero(kTag);
    for (std::size_t row = 0; row < kRows; ++row) {
      for (std::size_t lane = 0; lane < step_; lane += kLanes<Real>) {
        const auto top = spread<kSpread>(tops_ + row * lanes_ + lane);
        const auto observed = spread<kSpread>(observed_ + row * lanes_ + lane);
        auto sum = hn::Zero(kTag);
        auto picked = hn::Zero(kTag);
        for (std::size_t c = lane; c < width_; c += step_) {
          const auto logit = hn::Load(kTag, values_ + row * width_ + c);
          picked = hn::IfThenElse(hn::Eq(observed, hn::LoadU(kTag, logits_.symbols + c)), logit, picked);
          const auto odds = exp_of(hn::Sub(logit, top));
          hn::Store(odds, kTag, values_ + row * width_ + c);
          sum = hn::Add(sum, odds);
        }
        total = hn::MulAdd(hn::Set(kTag, weights_[row]), picked, total);
        store_folded<kSpread>(kTag, sum, Summed(), sums_ + row * lanes_ + lane);
      }
    }
    return total_of(total);
  }

  // The tops become log Z, and the sums their inverses.
  void normalise() {
    for (std::size_t i = 0; i < kRows * lanes_; i += kLanes<Real>) {
      const auto top = hn::LoadU(kTag, tops_ + i);
      const auto sum = hn::Add(hn::LoadU(kTag, sums_ + i), exp_of(hn::Neg(top)));
      hn::StoreU(hn::Add(top, hn::Log(kTag, sum)), kTag, tops_ + i);
      hn::StoreU(hn::Div(hn::Set(kTag, 1), sum), kTag, sums_ + i);
    }
  }

  // Returns the weighted sum of log Z.
  double subtract_observed() {
    auto total = hn::Zero(kTag);
    for (std::size_t row = 0; row < kRows; ++row) {
      for (std::size_t lane = 0; lane < step_; lane += kLanes<Real>) {
        const auto observed = spread<kSpread>(observed_ + row * lanes_ + lane);
        const auto weight = hn::IfThenZeroElse(hn::Eq(observed, hn::Set(kTag, DenseBlock::kMissing)),
                                               hn::Set(kTag, weights_[row]));
        const auto scale = hn::Mul(weight, spread<kSpread>(sums_ + row * lanes_ + lane));
        total = hn::MulAdd(weight, spread<kSpread>(tops_ + row * lanes_ + lane), total);
        for (std::size_t c = lane; c < width_; c += step_) {
          Real* const value = values_ + row * width_ + c;
          const auto seen =
              hn::IfThenElseZero(hn::Eq(observed, hn::LoadU(kTag, logits_.symbols + c)), weight);
          hn::Store(hn::MulSub(hn::Load(kTag, value), scale, seen), kTag, value);
        }
      }
    }
    return total_of(total) * static_cast<double>(lanes_) / static_cast<double>(step_);
  }

  const TileLogits<Real>& logits_;
  const std::size_t lanes_, width_, step_;
  Real* values_ = nullptr;
  HWY_ALIGN Real observed_[kRows * kMostLanes], tops_[kRows * kMostLanes], sums_[kRows * kMostLanes];
  Real weights_[kRows];
};

template <Spread kSpread, class Real>
double residuals_with(const TileLogits<Real>& logits) {
  Softmax<kSpread, Real> softmax(logits);
  double total = 0;
  for (std::size_t row = 0; row < logits.block.rows; row += DenseBlock::kRowsAtOnce)
    total += softmax.run(row);
  return total;
}

}  // namespace

template <class Real>
void listed_rows_kernel(const IndexLists& lists, const Real* from, std::size_t width, Real* out) {
  const std::size_t vectors = width / kLanes<Real>;
  const std::size_t strips = round_up(vectors, kMostSums) / kMostSums;
  for (std::size_t strip = 0; strip < strips; ++strip) {
    const std::size_t first = part_start(vectors, strips, strip);
    add_listed_strip<kMostSums>(lists, from + first * kLanes<Real>, width,
                                part_start(vectors, strips, strip + 1) - first, out + first * kLanes<Real>);
  }
}

template <class Real>
double residuals_kernel(const TileLogits<Real>& logits) {
  return logits.tile.lanes < kLanes<Real> ? residuals_with<Spread::kRepeated>(logits)
                                          : residuals_with<Spread::kEach>(logits);
}

template <class Real>
void odds_kernel(Real* logits, std::size_t rows, std::size_t width) {
  const Tag<Real> tag;
  for (Real* row = logits; row < logits + rows * width; row += width) {
    auto top = hn::Load(tag, row);
    for (std::size_t c = 0; c < width; c += kLanes<Real>) top = hn::Max(top, hn::Load(tag, row + c));
    top = hn::MaxOfLanes(tag, top);
    for (std::size_t c = 0; c < width; c += kLanes<Real>)
      hn::Store(hn::Sub(hn::Load(tag, row + c), top), tag, row + c);
  }
  for (std::size_t i = 0; i < rows * width; i += kLanes<Real>)
    hn::Store(exp_of(hn::Load(tag, logits + i)), tag, logits + i);
}

template <class Real>
void multiply_kernel(StridedRows<const Real> left, StridedRows<const Real> right, ProductShape shape,
                     std::size_t lanes, StridedRows<Real> out) {
  constexpr std::size_t kRows = 10;
  if (lanes == 1) return multiply_rows<Spread::kOne, kRows>(left, right, shape, lanes, out);
  if (lanes < kLanes<Real>) return multiply_rows<Spread::kRepeated, kRows>(left, right, shape, lanes, out);
  multiply_rows<Spread::kEach, kRows>(left, right, shape, lanes, out);
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

template <class Real>
void ConditionalKernels<Real>::add_listed_rows(const IndexLists& lists, const Real* from, std::size_t width,
                                               Real* out) {
  HOPFIT_KERNEL(listed_rows_kernel<Real>)(lists, from, width, out);
}

template <class Real>
double ConditionalKernels<Real>::to_residuals(const TileLogits<Real>& logits) {
  return HOPFIT_KERNEL(residuals_kernel<Real>)(logits);
}

template <class Real>
void ConditionalKernels<Real>::multiply(StridedRows<const Real> left, StridedRows<const Real> right,
                                        ProductShape shape, StridedRows<Real> out) {
  multiply_by_lane(left, right, shape, 1, out);
}

template <class Real>
void ConditionalKernels<Real>::multiply_by_lane(StridedRows<const Real> left, StridedRows<const Real> right,
                                                ProductShape shape, std::size_t lanes,
                                                StridedRows<Real> out) {
  HOPFIT_KERNEL(multiply_kernel<Real>)(left, right, shape, lanes, out);
}

template <class Real>
void ConditionalKernels<Real>::to_odds(Real* logits, std::size_t rows, std::size_t width) {
  HOPFIT_KERNEL(odds_kernel<Real>)(logits, rows, width);
}

template struct ConditionalKernels<float>;
template struct ConditionalKernels<double>;

}  // namespace hopfit
#endif
