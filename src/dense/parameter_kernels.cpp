#include "dense/parameter_kernels.hpp"

#include <algorithm>
#include <cmath>

#include "data/vector_width.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/parameter_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {

template <class Real>
void step_kernel(ParameterBlock<Real> block, const StepOrder& order, Real* __restrict direction,
                 StepSums& sums) {
  using Short = typename ParameterBlock<Real>::Short;
  const auto of_gradient = static_cast<Real>(order.of_gradient);
  const Real* const gradient = block.gradient();
  for (std::size_t i = 0; i < block.size; ++i) direction[i] = of_gradient * gradient[i];
  for (std::size_t slot = 0; slot < block.kSlots; ++slot) {
    const auto of_step = static_cast<Real>(order.of_steps[slot]);
    const auto of_change = static_cast<Real>(order.of_changes[slot]);
    if (of_step == 0 && of_change == 0) continue;
    const Short* const step = block.step(slot);
    const Short* const change = block.change(slot);
    for (std::size_t i = 0; i < block.size; ++i)
      direction[i] += of_step * static_cast<Real>(step[i]) + of_change * static_cast<Real>(change[i]);
  }
  const Real taken_back = order.replaces ? 1 : 0;
  const Short* const scales = block.scales();
  Short* const step = block.step(order.slot);
  Real* const values = block.values();
  Real largest_step = 0, largest_value = 0;
#pragma omp simd reduction(max : largest_step, largest_value)
  for (std::size_t i = 0; i < block.size; ++i) {
    const auto rounded = static_cast<Real>(static_cast<Short>(direction[i]));
    const auto scale = static_cast<Real>(scales[i]);
    values[i] += scale * (rounded - taken_back * static_cast<Real>(step[i]));
    const Real moved = std::abs(scale * rounded);
    const Real reached = std::abs(values[i]);
    largest_step = moved > largest_step ? moved : largest_step;
    largest_value = reached > largest_value ? reached : largest_value;
  }
  for (std::size_t i = 0; i < block.size; ++i) step[i] = static_cast<Short>(direction[i]);
  sums.largest_step = largest_step;
  sums.largest_value = largest_value;
}

template <class Real>
void gradient_kernel(ParameterBlock<Real> block, const StepOrder& order, Real* __restrict fresh,
                     StepSums& sums) {
  using Short = typename ParameterBlock<Real>::Short;
  const Real kept = order.replaces ? 1 : 0;
  const Short* const scales = block.scales();
  Short* __restrict const latest = block.change(order.slot);
  Real* __restrict const gradient = block.gradient();
  Real squares = 0;
#pragma omp simd reduction(+ : squares)
  for (std::size_t i = 0; i < block.size; ++i) {
    squares += static_cast<Real>(scales[i]) > 0 ? fresh[i] * fresh[i] : 0;
    const Real scaled = static_cast<Real>(scales[i]) * fresh[i];
    const auto change = static_cast<Short>(scaled - gradient[i] + kept * static_cast<Real>(latest[i]));
    fresh[i] = static_cast<Real>(change);
    gradient[i] = scaled;
  }
  sums.squared_gradient = squares;
  for (std::size_t i = 0; i < block.size; ++i) latest[i] = static_cast<Short>(fresh[i]);
  for (std::size_t slot = 0; slot < block.kSlots; ++slot) {
    const Short* const step = block.step(slot);
    const Short* const change = block.change(slot);
    Real g_s = 0, g_y = 0, y_s = 0, y_y = 0;
#pragma omp simd reduction(+ : g_s, g_y, y_s, y_y)
    for (std::size_t i = 0; i < block.size; ++i) {
      g_s += gradient[i] * static_cast<Real>(step[i]);
      g_y += gradient[i] * static_cast<Real>(change[i]);
      y_s += fresh[i] * static_cast<Real>(step[i]);
      y_y += fresh[i] * static_cast<Real>(change[i]);
    }
    sums.g_steps[slot] = g_s;
    sums.g_changes[slot] = g_y;
    sums.y_steps[slot] = y_s;
    sums.y_changes[slot] = y_y;
  }
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

template <class Real>
void ParameterBlock<Real>::take_step(const StepOrder& order, Real* room, StepSums& sums) const {
  HOPFIT_KERNEL(step_kernel<Real>)(*this, order, room, sums);
}

template <class Real>
void ParameterBlock<Real>::take_gradient(const StepOrder& order, Real* fresh, StepSums& sums) const {
  HOPFIT_KERNEL(gradient_kernel<Real>)(*this, order, fresh, sums);
}

template struct ParameterBlock<float>;
template struct ParameterBlock<double>;

}  // namespace hopfit
#endif
