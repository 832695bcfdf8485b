#include "estimate/maximise.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace hopfit {
namespace {

constexpr double kStepTolerance = 1e-7;
constexpr double kFirstOrderTolerance = 1e-10;
constexpr double kLongestStep = 8;  // in any one parameter
constexpr std::size_t kMaxSecants = 20;
constexpr int kMaxSteps = 5000;

auto as_vector(std::vector<double>& x) { return Eigen::Map<Eigen::VectorXd>(x.data(), std::ssize(x)); }
auto as_vector(const std::vector<double>& x) {
  return Eigen::Map<const Eigen::VectorXd>(x.data(), std::ssize(x));
}
double inner(const std::vector<double>& a, const std::vector<double>& b) {
  return as_vector(a).dot(as_vector(b));
}

// Decides when a new information matrix is worth its cost, from the sizes of the steps since the last.
class RefreshRule {
 public:
  explicit RefreshRule(double information_cost) : cost_(information_cost) {}
  bool at_start(bool poor_stand_in) const { return cost_ <= (poor_stand_in ? 10 : 1) * kCheapInformation; }
  void restart() { steps_ = 0; }

  void record(double size) {
    if (steps_++ == 0) first_ = last_ = size;
    next_ = size * std::min(1.0, size / last_);
    last_ = size;
  }
  /// Whether the step after this one is expected to be within the tolerance.
  bool nearly_done() const { return std::isfinite(cost_) && next_ < kStepTolerance / 3; }
  bool too_slow() const {
    if (steps_ < std::max(3.0, cost_ / 2)) return false;
    const double gained = std::log(first_ / last_);
    const double needed = std::log(last_ / kStepTolerance);
    return needed * (steps_ - 1) > gained * (cost_ + 3);
  }

 private:
  double cost_;
  int steps_ = 0;
  double first_ = 0, last_ = 0, next_ = 0;
};

}  // namespace

void Maximiser::quasi_newton_direction(Objective& objective, const Point& point, bool factored) {
  direction_ = point.gradient;
  const std::size_t oldest = secant_count_ - std::min(secant_count_, kMaxSecants);
  for (std::size_t i = secant_count_; i-- > oldest;) {
    Secant& secant = secants_[i % kMaxSecants];
    secant.coefficient = secant.inverse_curvature * inner(secant.step, direction_);
    as_vector(direction_) -= secant.coefficient * as_vector(secant.change);
  }
  if (factored) {
    objective.solve(direction_);
  } else {
    objective.precondition(direction_);
  }
  if (!factored && secant_count_ > 0) {  // the stand-in's scale is learnt from the last step
    const Secant& last = secants_[(secant_count_ - 1) % kMaxSecants];
    trial_.x = last.change;
    objective.precondition(trial_.x);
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

bool Maximiser::maximise(Objective& objective, Point& point, int max_informations, bool newton_first) {
  const bool first_order = !std::isfinite(objective.information_cost());
  RefreshRule rule(objective.information_cost());
  bool refresh = rule.at_start(newton_first);
  bool factored = false;
  double last_newton_size = HUGE_VAL;
  secant_count_ = 0;
  for (int step = 0; step < kMaxSteps; ++step) {
    if (refresh) {
      const bool ready = step == 0 && point.factored;
      if (max_informations-- == 0 || !(ready || objective.factor_information(point))) return false;
      factored = true;
      secant_count_ = 0;
      rule.restart();
    }
    quasi_newton_direction(objective, point, factored);
    const double size = as_vector(direction_).lpNorm<Eigen::Infinity>();
    if (!std::isfinite(size)) return false;
    const bool only_rounding = size > last_newton_size / 2 && as_vector(direction_).lpNorm<1>() < 0.01 &&
                               inner(point.gradient, direction_) < point.noise;
    if (refresh ? size < kStepTolerance || only_rounding : first_order && size < kFirstOrderTolerance) {
      as_vector(point.x) += as_vector(direction_);
      ++steps;
      return true;
    }
    if (refresh) last_newton_size = size;
    rule.record(size);
    if (rule.nearly_done()) {  // the information's own pass evaluates this step
      as_vector(point.x) += as_vector(direction_);
      ++steps;
      refresh = true;
    } else if (line_search(objective, point) > 0) {
      remember_step(point);
      refresh = rule.too_slow();
    } else if (refresh || first_order) {
      return false;
    } else {
      refresh = true;
    }
  }
  return false;
}

bool Maximiser::approach_supremum(Objective& objective, Point& point, double tolerance, double enough) {
  constexpr int kMaxNewtonSteps = 200;
  secant_count_ = 0;
  for (int step = 0; step < kMaxNewtonSteps; ++step) {
    if (point.value > enough) return true;
    if (!objective.factor_information(point)) return false;
    quasi_newton_direction(objective, point, true);
    const bool last = inner(point.gradient, direction_) < tolerance;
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
