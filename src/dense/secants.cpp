#include "dense/secants.hpp"

#include <algorithm>
#include <span>

namespace hopfit {

void StepSums::add(const StepSums& other) {
  objective += other.objective;
  squared_gradient += other.squared_gradient;
  largest_step = std::max(largest_step, other.largest_step);
  largest_value = std::max(largest_value, other.largest_value);
  for (const auto products :
       {&StepSums::g_steps, &StepSums::g_changes, &StepSums::y_steps, &StepSums::y_changes})
    std::ranges::transform(this->*products, other.*products, (this->*products).begin(), std::plus());
}

// The two loops, on the coefficients of -g and of the changes, and then of the steps.
StepOrder Secants::next_step(const StepSums& at) const {
  const auto used = std::span(order_).first(count_);
  StepOrder step{.of_gradient = -scale_};
  BySlot alphas{};
  for (std::size_t i = count_; i-- > 0;) {
    const std::size_t slot = used[i];
    double product = -at.g_steps[slot];
    for (const std::size_t later : used.subspan(i + 1)) product -= alphas[later] * y_s_[later][slot];
    alphas[slot] = product / y_s_[slot][slot];
    step.of_changes[slot] = -scale_ * alphas[slot];
  }
  for (std::size_t i = 0; i < count_; ++i) {
    const std::size_t slot = used[i];
    double product = step.of_gradient * at.g_changes[slot];
    for (const std::size_t other : used) product += step.of_changes[other] * y_y_[slot][other];
    for (const std::size_t earlier : used.first(i)) product += step.of_steps[earlier] * y_s_[slot][earlier];
    step.of_steps[slot] = alphas[slot] - product / y_s_[slot][slot];
  }
  if (count_ == slots_) step.slot = used.front();
  while (count_ < slots_ && std::ranges::find(used, step.slot) != used.end()) ++step.slot;
  return step;
}

void Secants::remember(std::size_t slot, const StepSums& sums) {
  count_ = std::remove(order_.data(), order_.data() + count_, slot) - order_.data();
  if (!(sums.y_steps[slot] > 0)) return;  // a heavy tail, or rounding
  order_[count_++] = slot;
  y_s_[slot] = sums.y_steps;
  for (std::size_t other = 0; other < slots_; ++other)
    y_y_[slot][other] = y_y_[other][slot] = sums.y_changes[other];
  scale_ = sums.y_steps[slot] / sums.y_changes[slot];
}

}  // namespace hopfit
