#pragma once

#include <array>
#include <cstddef>

// L-BFGS on inner products alone (Chen, Wang and Zhou, 2014), so that its vectors can stay on their ranks.
// Each remembered step s and change of gradient y has a slot.
namespace hopfit {

inline constexpr std::size_t kMostSlots = 12;
using BySlot = std::array<double, kMostSlots>;

/// The next step, as a combination of the vectors that the ranks hold.
struct StepOrder {
  double of_gradient = 0;
  BySlot of_steps{}, of_changes{};
  std::size_t slot = 0;   ///< where it is remembered
  bool replaces = false;  ///< that slot's step is taken back first
};

/// What is known after a step, summed over the parameters. g is the new gradient, and y its latest change.
struct StepSums {
  double objective = 0, largest_step = 0, largest_value = 0;
  double squared_gradient = 0;  ///< without the preconditioner
  BySlot g_steps{}, g_changes{}, y_steps{}, y_changes{};

  void add(const StepSums& other);
};

class Secants {
 public:
  explicit Secants(std::size_t slots = 0) : slots_(slots) {}

  /// The quasi-Newton step from the point of these sums.
  StepOrder next_step(const StepSums& at) const;
  /// Takes in a step that was ordered for `slot`.
  void remember(std::size_t slot, const StepSums& sums);

 private:
  std::size_t slots_, count_ = 0;
  std::array<std::size_t, kMostSlots> order_{};   // the slots in use, oldest first
  std::array<BySlot, kMostSlots> y_s_{}, y_y_{};  // the first only where the step is no later than the change
  double scale_ = 0.4;                            // correlated sites make the first step overshoot
};

}  // namespace hopfit
