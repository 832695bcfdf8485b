#include "estimate/maximise.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <optional>

#include "model/resumable.hpp"

namespace hopfit {
namespace {

constexpr double kLongestStep = 8;  // in any one parameter
constexpr std::size_t kMaxSecants = 20;

auto as_vector(std::vector<double>& x) { return Eigen::Map<Eigen::VectorXd>(x.data(), std::ssize(x)); }
auto as_vector(const std::vector<double>& x) {
  return Eigen::Map<const Eigen::VectorXd>(x.data(), std::ssize(x));
}
double inner(const std::vector<double>& a, const std::vector<double>& b) {
  return as_vector(a).dot(as_vector(b));
}

// A climb's progress, as the share of the digits that its measure has gained between the first and `goal`,
// and its snapshots.
class ClimbStage {
 public:
  template <class... Key>
  explicit ClimbStage(double goal, const Key&... key) : goal_(goal) {
    if (stage_.is_shown()) resumable_.emplace("climb", goal, key...);
  }
  // The end is never kept: a resumed run takes the last steps again, which leaves the objective as they did.
  template <class... State>
  bool restore(State&... state) {
    return resumable_ && resumable_->restore(state...);
  }
  template <class... State>
  void offer(const State&... state) {
    if (resumable_) resumable_->offer(state...);
  }
  void record(double measure) {
    if (!stage_.is_shown()) return;
    first_ = std::max(first_, measure);
    if (measure > goal_) stage_.reach(std::log(first_ / measure) / std::log(first_ / goal_));
  }

 private:
  Stage stage_{"fit", 1};
  std::optional<Resumable> resumable_;
  double goal_, first_ = 0;
};

}  // namespace

void Maximiser::RefreshRule::record(double size) {
  if (steps++ == 0) first = last = size;
  next = size * std::min(1.0, size / last);
  last = size;
}

bool Maximiser::RefreshRule::nearly_done() const { return std::isfinite(cost) && next < tolerance / 3; }

bool Maximiser::RefreshRule::too_slow() const {
  if (steps < std::max(3.0, cost / 2)) return false;
  const double gained = std::log(first / last);
  const double needed = std::log(last / tolerance);
  return needed * (steps - 1) > gained * (cost + 3);
}

bool Maximiser::factor(Objective& objective, Point& point) {
  check_cancelled();
  objective.measure(point, &information.reset(point.x.size() - objective.first_parameter()));
  return point.factored = std::isfinite(point.value) && information.factor(pivot_floor);
}

void Maximiser::quasi_newton_direction(Objective& objective, const Point& point) {
  direction_ = point.gradient;
  const std::size_t oldest = secant_count_ - std::min(secant_count_, kMaxSecants);
  for (std::size_t i = secant_count_; i-- > oldest;) {
    Secant& secant = secants_[i % kMaxSecants];
    secant.coefficient = secant.inverse_curvature * inner(secant.step, direction_);
    as_vector(direction_) -= secant.coefficient * as_vector(secant.change);
  }
  if (factored_) {
    solve(direction_);
  } else {
    objective.precondition(direction_, nullptr);
  }
  if (!factored_ && secant_count_ > 0) {  // the stand-in's scale is learnt from the last step
    const Secant& last = secants_[(secant_count_ - 1) % kMaxSecants];
    trial_.x = last.change;
    objective.precondition(trial_.x, nullptr);
    as_vector(direction_) /= last.inverse_curvature * inner(last.change, trial_.x);
  }
  for (std::size_t i = oldest; i < secant_count_; ++i) {
    const Secant& secant = secants_[i % kMaxSecants];
    as_vector(direction_) +=
        (secant.coefficient - secant.inverse_curvature * inner(secant.change, direction_)) *
        as_vector(secant.step);
  }
}

void Maximiser::try_step(Objective& objective, const Point& from, double length) {
  trial_.x.resize(from.x.size());
  as_vector(trial_.x) = as_vector(from.x) + length * as_vector(direction_);
  objective.evaluate(trial_);
}

// Moves `point` along the direction, leaving the old point in trial_. Returns the length, or 0 on failure.
double Maximiser::line_search(Objective& objective, Point& point) {
  ++steps;
  const double slope = inner(point.gradient, direction_);
  const double longest = std::max(kLongestStep, as_vector(point.x).lpNorm<Eigen::Infinity>());
  double length = std::min(1.0, longest / as_vector(direction_).lpNorm<Eigen::Infinity>());
  for (int attempt = 0; attempt < 40; ++attempt) {
    try_step(objective, point, length);
    const double gain = trial_.value - point.value;
    // Where the gain is lost in rounding, the slope at the far end still shows an overshoot.
    const bool overshot = gain < point.noise && inner(trial_.gradient, direction_) < -slope;
    if (std::isfinite(gain) && gain >= 1e-4 * length * slope - point.noise && (!overshot || attempt > 3)) {
      std::swap(point, trial_);
      return length;
    }
    const double parabola_peak = slope * length / (2 * (slope * length - gain));
    length *= std::isfinite(parabola_peak) ? std::clamp(parabola_peak, 0.1, 0.5) : 0.1;
  }
  return 0;
}

void Maximiser::remember_step(const Point& point) {
  secants_.resize(kMaxSecants);
  as_vector(trial_.x) = as_vector(point.x) - as_vector(trial_.x);
  as_vector(trial_.gradient) -= as_vector(point.gradient);
  const double curvature = inner(trial_.x, trial_.gradient);
  if (!(curvature > 0)) return;
  Secant& secant = secants_[secant_count_++ % kMaxSecants];
  secant.step.swap(trial_.x);
  secant.change.swap(trial_.gradient);
  secant.inverse_curvature = 1 / curvature;
}

void Maximiser::begin(const Objective& objective, int max_informations, bool newton_first,
                      const StopRule& stop) {
  stop_ = stop;
  rule_ = {.cost = objective.information_cost(), .tolerance = stop.tolerance};
  wants_refresh_ = rule_.cost <= (newton_first ? 10 : 1) * kCheapInformation;
  factored_ = false;
  informations_left_ = max_informations;
  steps_taken_ = 0;
  last_newton_size_ = HUGE_VAL;
  secant_count_ = 0;
}

// Where the objective curves upwards there is no Newton step, and quasi-Newton steps go on.
bool Maximiser::refresh(Objective& objective, Point& point) {
  if (informations_left_-- == 0) return false;
  wants_refresh_ = factored_ = (steps_taken_ == 0 && point.factored) || factor(objective, point);
  if (factored_) secant_count_ = 0;
  rule_.steps = 0;
  return factored_ || !objective.is_concave();
}

Maximiser::Progress Maximiser::step(Objective& objective, Point& point) {
  if (wants_refresh_ && !refresh(objective, point)) return Progress::kFailed;
  if (steps_taken_++ == (stop_.max_steps > 0 ? stop_.max_steps : kMaxClimbingSteps)) return Progress::kFailed;
  const bool is_newton = wants_refresh_;
  const bool first_order = !std::isfinite(rule_.cost);
  quasi_newton_direction(objective, point);
  const double size = as_vector(direction_).lpNorm<Eigen::Infinity>();
  if (!std::isfinite(size)) return Progress::kFailed;
  const bool only_rounding = size > last_newton_size_ / 2 && as_vector(direction_).lpNorm<1>() < 0.01 &&
                             inner(point.gradient, direction_) < point.noise;
  const bool is_small = size < stop_.tolerance && as_vector(direction_).lpNorm<1>() < kStepThatProves;
  const bool converged =
      is_newton ? is_small || only_rounding : first_order && size < stop_.linear_tolerance();
  if (is_newton) last_newton_size_ = size;
  rule_.record(size);
  wants_refresh_ = true;
  if (converged || rule_.nearly_done()) {  // the next information's own pass evaluates this step
    as_vector(point.x) += as_vector(direction_);
    ++steps;
  } else if (line_search(objective, point) > 0) {
    remember_step(point);
    wants_refresh_ = rule_.too_slow();
  } else if (is_newton || first_order) {
    return Progress::kFailed;
  }
  return converged ? Progress::kConverged : Progress::kClimbing;
}

bool Maximiser::maximise(Objective& objective, Point& point, int max_informations, bool newton_first,
                         const StopRule& stop) {
  begin(objective, max_informations, newton_first, stop);
  ClimbStage stage(std::isfinite(rule_.cost) ? stop.tolerance : stop.linear_tolerance(), point, steps,
                   max_informations);
  // The prior's curvature is that of the last point evaluated, and the next step may evaluate none.
  if (stage.restore(*this, point)) objective.evaluate(trial_ = point);
  Progress progress = Progress::kClimbing;
  while (progress == Progress::kClimbing) {
    stage.offer(*this, point);
    progress = step(objective, point);
    stage.record(rule_.last);
  }
  return progress == Progress::kConverged;
}

bool Maximiser::approach_supremum(Objective& objective, Point& point, double tolerance, double enough) {
  constexpr int kMaxNewtonSteps = 200;
  secant_count_ = 0;
  factored_ = true;
  ClimbStage stage(tolerance, point, steps, enough);
  int step = 0;
  for (stage.restore(step, steps, point); step < kMaxNewtonSteps; ++step) {
    stage.offer(step, steps, point);
    if (point.value > enough) return true;
    if (!factor(objective, point)) return false;
    quasi_newton_direction(objective, point);
    const double promised = inner(point.gradient, direction_);
    stage.record(promised);
    const bool last = promised < tolerance;
    double length = line_search(objective, point);
    if (length == 0) return last;
    // Along a direction of recession a Newton step gains only a factor of e.
    for (; length <= 4 && inner(point.gradient, direction_) > 0; length *= 2) {
      try_step(objective, point, length);
      if (!(std::isfinite(trial_.value) && inner(trial_.gradient, direction_) > 0)) break;
      std::swap(point, trial_);
    }
    if (last) return true;
  }
  return false;
}

}  // namespace hopfit
