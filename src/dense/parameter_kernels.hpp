#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "dense/secants.hpp"

namespace hopfit {

/// The upper half of a float.
struct BrainFloat {
  BrainFloat() = default;
  explicit BrainFloat(float value) : bits((std::bit_cast<std::uint32_t>(value) + 0x8000) >> 16) {}
  explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

  std::uint16_t bits;
};

/// Some parameters with the solver's state for them, in memory that the caller owns. Steps and gradients are
/// in units of `scales`, the preconditioner's square root. The history only steers, so it has half the bits.
template <class Real>
struct ParameterBlock {
  using Short = std::conditional_t<std::is_same_v<Real, float>, BrainFloat, float>;
  static constexpr std::size_t kSlots =
      std::is_same_v<Real, float> ? 3 : kMostSlots;  // float stops before more would help
  static constexpr std::size_t kBytesEach = 2 * sizeof(Real) + (1 + 2 * kSlots) * sizeof(Short);
  static constexpr std::size_t kUnit = 64;

  Real* values() const { return reinterpret_cast<Real*>(memory); }
  Real* gradient() const { return values() + size; }
  Short* scales() const { return reinterpret_cast<Short*>(gradient() + size); }
  Short* step(std::size_t slot) const { return scales() + (1 + 2 * slot) * size; }
  Short* change(std::size_t slot) const { return step(slot) + size; }

  /// Sets the largest step and value. `room` holds `size` numbers.
  void take_step(const StepOrder& order, Real* room, StepSums& sums) const;
  /// Takes in the gradient after that step, which it overwrites, and sets the inner products.
  void take_gradient(const StepOrder& order, Real* fresh, StepSums& sums) const;

  std::byte* memory;
  std::size_t size;  ///< a multiple of kUnit
};

}  // namespace hopfit
