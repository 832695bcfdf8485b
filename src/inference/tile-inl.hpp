// A tile: one number for each of several patterns, which all run the same arithmetic.
// Highway compiles this file once for each instruction set, hence the toggling guard.
#if defined(HOPFIT_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HOPFIT_TILE_INL
#undef HOPFIT_TILE_INL
#else
#define HOPFIT_TILE_INL
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "data/aligned.hpp"

#define HOPFIT_INLINE_LAMBDA __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

inline constexpr std::size_t kDoubleLanes = HWY_MIN(HWY_LANES(double), 8);

template <std::size_t kLaneCount, std::size_t kVectorCount>
struct Tile {
  using Tag = hn::CappedTag<double, kLaneCount>;
  using Vector = hn::Vec<Tag>;
  static constexpr std::size_t kLanes = kLaneCount;
  static constexpr std::size_t kVectors = kVectorCount;
  static constexpr std::size_t kWidth = kLanes * kVectors;

  Vector vectors[kVectors];

  /// The tile whose vector k is make(k).
  template <class Make>
  static HWY_INLINE Tile of(const Make& make) {
    Tile tile;
#pragma GCC unroll 8
    for (std::size_t k = 0; k < kVectors; ++k) tile.vectors[k] = make(k);
    return tile;
  }
  static HWY_INLINE Tile all(double value) {
    return of([&](std::size_t) { return hn::Set(Tag(), value); });
  }
  static HWY_INLINE Tile load(const double* from) {
    return of([&](std::size_t k) { return hn::LoadU(Tag(), from + k * kLanes); });
  }
  /// The bits of `plane` for vector k of the tile that starts at pattern `first`.
  static HWY_INLINE auto mask(const std::uint64_t* plane, std::size_t first, std::size_t k) {
    const std::size_t bit = first + k * kLanes;
    const std::uint64_t shifted = plane[bit / 64] >> (bit % 64);
    return hn::LoadMaskBits(Tag(), kLanes == 8 ? reinterpret_cast<const std::uint8_t*>(plane) + first / 8 + k
                                               : reinterpret_cast<const std::uint8_t*>(&shifted));
  }
  /// `set` for the patterns whose bit is set, and `clear` for the others.
  static HWY_INLINE Tile choose(const std::uint64_t* plane, std::size_t first, Tile set, Tile clear) {
    return of([&](std::size_t k) { return hn::IfThenElse(mask(plane, first, k), set[k], clear[k]); });
  }

  HWY_INLINE Vector operator[](std::size_t k) const { return vectors[k]; }
  HWY_INLINE void store(double* to) const {
#pragma GCC unroll 8
    for (std::size_t k = 0; k < kVectors; ++k) hn::StoreU(vectors[k], Tag(), to + k * kLanes);
  }

  HWY_INLINE void add_to(double* to) const { (*this + load(to)).store(to); }

  HWY_INLINE Tile operator+(Tile other) const {
    return of([&](std::size_t k) { return hn::Add(vectors[k], other[k]); });
  }
  HWY_INLINE Tile operator-(Tile other) const {
    return of([&](std::size_t k) { return hn::Sub(vectors[k], other[k]); });
  }
  HWY_INLINE Tile operator*(Tile other) const {
    return of([&](std::size_t k) { return hn::Mul(vectors[k], other[k]); });
  }
  HWY_INLINE Tile plus_product(Tile a, Tile b) const {
    return of([&](std::size_t k) { return hn::MulAdd(a[k], b[k], vectors[k]); });
  }
  HWY_INLINE Tile max(Tile other) const {
    return of([&](std::size_t k) { return hn::Max(vectors[k], other[k]); });
  }
  HWY_INLINE Tile exp() const {
    return of([&](std::size_t k) { return hn::Exp(Tag(), vectors[k]); });
  }
  /// Minus infinity for zero and for numbers too small to invert, where Highway's Log is finite.
  HWY_INLINE Tile log() const {
    return of([&](std::size_t k) {
      return hn::IfThenElse(invertible(k), hn::Log(Tag(), vectors[k]), hn::Set(Tag(), -HUGE_VAL));
    });
  }
  HWY_INLINE Tile inverse_or_zero() const {
    return of([&](std::size_t k) {
      return hn::IfThenElseZero(invertible(k), hn::Div(hn::Set(Tag(), 1), vectors[k]));
    });
  }
  /// Lane by lane, and in short chains, since a long one would wait on itself.
  template <std::size_t kFirst = 0, std::size_t kCount = kVectors>
  HWY_INLINE Vector sum() const {
    if constexpr (kCount == 1) {
      return vectors[kFirst];
    } else {
      return hn::Add(sum<kFirst, kCount / 2>(), sum<kFirst + kCount / 2, kCount / 2>());
    }
  }
  HWY_INLINE double total() const { return hn::GetLane(hn::SumOfLanes(Tag(), sum())); }
  template <std::size_t kFirst = 0, std::size_t kCount = kVectors>
  HWY_INLINE Vector dot(Tile other) const {
    if constexpr (kCount > 4) {
      return hn::Add(dot<kFirst, kCount / 2>(other), dot<kFirst + kCount / 2, kCount / 2>(other));
    } else if constexpr (kCount > 1) {
      return hn::MulAdd(vectors[kFirst], other[kFirst], dot<kFirst + 1, kCount - 1>(other));
    } else {
      return hn::Mul(vectors[kFirst], other[kFirst]);
    }
  }

 private:
  HWY_INLINE auto invertible(std::size_t k) const { return hn::Gt(vectors[k], hn::Set(Tag(), 1e-290)); }
};

using OnePattern = Tile<1, 1>;
/// The tile of kWidth numbers, a power of two, in the widest vectors that fit.
template <std::size_t kWidth>
using TileOf = Tile<HWY_MIN(kWidth, kDoubleLanes), kWidth / HWY_MIN(kWidth, kDoubleLanes)>;
using Octet = TileOf<kOctet>;

/// Stores a square of vectors transposed, by unzipping it log2(lanes) times.
template <std::size_t kLanes, std::size_t kRounds = kLanes, class Tag>
HWY_INLINE void store_transposed(Tag tag, const hn::Vec<Tag>* rows, double* out, std::size_t stride) {
  if constexpr (kRounds == 1) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kLanes; ++i) hn::StoreU(rows[i], tag, out + i * stride);
  } else {
    hn::Vec<Tag> next[kLanes];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kLanes / 2; ++i) {
      next[i] = ConcatEven(tag, rows[2 * i + 1], rows[2 * i]);
      next[i + kLanes / 2] = ConcatOdd(tag, rows[2 * i + 1], rows[2 * i]);
    }
    store_transposed<kLanes, kRounds / 2>(tag, next, out, stride);
  }
}

/// Likewise for the square of tiles whose row i is row(i).
template <class Row>
HWY_INLINE void store_transposed(double* out, std::size_t stride, const Row& row) {
  using T = decltype(row(0));
#pragma GCC unroll 8
  for (std::size_t across = 0; across < T::kWidth; across += T::kLanes) {
    typename T::Vector squares[T::kVectors][T::kLanes];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < T::kLanes; ++i) {
      const T values = row(across + i);
      for (std::size_t k = 0; k < T::kVectors; ++k) squares[k][i] = values[k];
    }
    for (std::size_t k = 0; k < T::kVectors; ++k)
      store_transposed<T::kLanes>(typename T::Tag(), squares[k], out + k * T::kLanes * stride + across,
                                  stride);
  }
}

/// A junction tree's memory, seen as tiles.
template <class T>
struct Slots {
  double* data;

  HWY_INLINE double* at(std::size_t slot) const { return data + slot * T::kWidth; }
  HWY_INLINE T operator[](std::size_t slot) const { return T::load(at(slot)); }
  HWY_INLINE void set(std::size_t slot, T value) const { value.store(at(slot)); }
  HWY_INLINE Slots from(std::size_t slot) const { return {at(slot)}; }
};

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
