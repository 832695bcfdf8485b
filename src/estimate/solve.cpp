#include "estimate/solve.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace hopfit {
namespace {

// The information matrices that a climb may form while its maximum is in question, and once it is not.
constexpr int kInformationsBeforeDoubt = 5;
constexpr int kMaxInformations = 200;

class WithinNullSpace final : public FirstOrder {
 public:
  WithinNullSpace(Objective& inner, NullSpace& space) : FirstOrder(inner), space_(space) {}
  void measure(Point& point, PaddedMatrix* information) override {
    FirstOrder::measure(point, information);
    space_.project(point.gradient);
  }
  void precondition(std::span<double> vector, GaussianPrior* prior) override {
    FirstOrder::precondition(vector, prior);
    space_.project(vector);
  }

 private:
  NullSpace& space_;
};

class Solving {
 public:
  Solving(Likelihood& likelihood, const SolvePolicy& policy, Solution& solution)
      : likelihood_(likelihood), policy_(policy), solution_(solution) {}

  void run() {
    solution_.undetermined.assign(likelihood_.terms().parameter_count(), false);
    solution_.has_information = likelihood_.has_information();
    solution_.converged = solution_.is_unchecked = false;
    solution_.supremum.value = solution_.nullity = NAN;
    solution_.recession.clear();
    solution_.unresolved.clear();
    solution_.verdict = Verdict::kNotExamined;
    maximiser_.steps = 0;

    const bool is_usable = (policy_.imposed == PriorUse::kNone || policy_.wants_statuses) && find_maximum();
    if (is_usable && policy_.wants_supremum) {
      plain_.evaluate(point_);
      keep_supremum(solution_.converged);
      solution_.nullity = 0;
    }
    solution_.prior =
        policy_.imposed == PriorUse::kNone && !is_usable ? PriorUse::kPrecaution : policy_.imposed;
    if (solution_.prior == PriorUse::kPrecaution && solution_.verdict == Verdict::kBoundary)
      solution_.prior = PriorUse::kBoundary;
    solution_.kept_limits =
        policy_.keeps_limits && solution_.prior == PriorUse::kBoundary && solution_.nullity > 0;
    if (solution_.kept_limits) {
      place_undetermined_parameters();
    } else if (solution_.prior != PriorUse::kNone) {
      climb(&policy_.prior, most_informations(), 0);
    }
  }

 private:
  using View = Likelihood::View;
  double rounding() const { return rounding_curvature(likelihood_.total()); }
  int most_informations() const { return std::max(kMaxInformations, policy_.stop.max_steps); }

  // From the start. Returns whether it reached a maximum whose curvature is above `floor`.
  bool climb(GaussianPrior* prior, int informations, double floor) {
    if (const std::optional<Climb> own = likelihood_.climb_alone(prior, policy_.stop, point_.x)) {
      maximiser_.steps += own->steps;
      was_stopped_ = own->was_stopped;
      return solution_.converged = own->converged;
    }
    Penalised penalised(likelihood_, prior);
    Holding climbed(penalised, policy_.held);
    likelihood_.choose(View::kPlain);
    maximiser_.pivot_floor = floor;
    const bool newton_first = likelihood_.start(climbed, prior, maximiser_, point_);
    solution_.converged = maximiser_.maximise(climbed, point_, informations, newton_first, policy_.stop);
    was_stopped_ = maximiser_.was_stopped();
    maximiser_.pivot_floor = 0;
    solution_.measure_variances(policy_.variances);
    return solution_.converged &&
           std::ranges::all_of(solution_.variances, [&](double variance) { return variance * floor < 1; });
  }

  // A climb that the user's limit stopped says nothing of the maximum, so the prior must not step in for it.
  bool is_left_unconverged() const { return was_stopped_ && policy_.imposed == PriorUse::kNone; }

  // Sets the verdict, and returns whether the plain climb has given the estimate.
  bool find_maximum() {
    const bool has_empty = likelihood_.mark_empty_margins(solution_.undetermined);
    // What is summed out can still be inferred, so only a complete table's empty cell is a proof.
    if (has_empty && likelihood_.is_concave()) solution_.verdict = Verdict::kBoundary;
    if (!solution_.has_information) {
      const bool is_wanted = policy_.wants_supremum || policy_.imposed == PriorUse::kNone;
      if (!has_empty && is_wanted && !policy_.is_hopeless) {
        if (climb(nullptr, 0, 0) && looks_finite(likelihood_.terms(), point_.x)) return true;
        if (is_left_unconverged()) return true;
      }
      if (policy_.wants_supremum) keep_supremum(reach_supremum(View::kFace));
      return false;
    }
    const int informations = kInformationsBeforeDoubt * (likelihood_.is_concave() ? 1 : 3);
    if (has_empty || !climb(nullptr, informations, kClearOfRounding * rounding())) {
      if (has_empty && !policy_.wants_statuses) return false;
      if (!has_empty && is_left_unconverged()) return true;
      solution_.is_unchecked = (has_empty && !policy_.examines_in_full) || !examine_supremum();
      if (solution_.is_unchecked || has_empty || solution_.verdict == Verdict::kBoundary) return false;
      climb(nullptr, most_informations(), 0);
    }
    solution_.verdict = Verdict::kFinite;
    return true;
  }

  // Marks all that is undetermined, and returns whether it could.
  bool examine_supremum() {
    if (!reach_supremum(View::kSupport)) return false;
    if (point_.value > separated()) {
      solution_.undetermined.assign(point_.x.size(), true);
      solution_.verdict = Verdict::kBoundary;
      return true;
    }
    if (!solution_.null_space.assign(plain_, point_, kClearOfRounding * rounding())) return false;
    if (!solution_.null_space.mark(solution_.undetermined)) return true;
    solution_.verdict = Verdict::kBoundary;
    if (!policy_.wants_supremum) return true;

    const std::size_t nullity = dependent_parameters(maximiser_.information, rounding()).size();
    solution_.null_space.project(solution_.recession = point_.x);
    const bool counted_once = likelihood_.counts_rows_once();
    likelihood_.choose(View::kFace);
    const bool reached = counted_once == likelihood_.counts_rows_once() || reach_supremum(View::kFace);
    keep_supremum(reached);
    if (reached) solution_.nullity = static_cast<double>(std::max<std::size_t>(nullity, 1));
    return true;
  }

  // Above this every row has most of its pattern's probability, so scaling up removes all curvature.
  double separated() const {
    return likelihood_.counts_rows_once() && !policy_.wants_supremum ? std::log(0.6) : HUGE_VAL;
  }

  bool reach_supremum(View view) {
    constexpr double kCostlyInformation = 20;
    constexpr int kSharedInformations = 2;  // each serves many quasi-Newton steps
    likelihood_.choose(view);
    Damped damped(plain_, rounding());
    likelihood_.start(damped, nullptr, maximiser_, point_);
    if (policy_.wants_supremum) {  // quasi-Newton steps first, while they are cheaper
      const bool is_costly = likelihood_.is_concave() && likelihood_.information_cost() > kCostlyInformation;
      const bool converged = maximiser_.maximise(damped, point_, is_costly ? kSharedInformations : 0);
      if (!solution_.has_information) return converged;
    }
    const double tolerance = rounding() * (policy_.wants_supremum ? 0.1 : 10);
    if (!maximiser_.approach_supremum(damped, point_, tolerance, separated()) &&
        (likelihood_.is_concave() || !approach_cautiously()))
      return false;
    if (!policy_.wants_supremum) return true;
    maximiser_.solve(point_.gradient);  // the last Newton step squares the fitted counts' error
    std::ranges::transform(point_.x, point_.gradient, point_.x.begin(), std::plus());
    return true;
  }

  // A likelihood that is not concave has corners that are no maximum, where Newton's steps cannot start. So
  // this begins again with steps as cautious as EM's, and relaxes the damping.
  bool approach_cautiously() {
    constexpr double kRelaxation = 4;
    std::ranges::fill(point_.x, 0);
    for (double damping = likelihood_.total();; damping = std::max(damping / kRelaxation, rounding())) {
      Damped damped(plain_, damping);
      damped.evaluate(point_);
      const bool reached = maximiser_.approach_supremum(damped, point_, damping / 10, HUGE_VAL);
      if (damping == rounding()) return reached;
    }
  }

  void keep_supremum(bool reached) {
    solution_.supremum = point_;
    if (!reached) solution_.supremum.value = NAN;
  }

  // Moving within the null space changes nothing that the data determine.
  void place_undetermined_parameters() {
    solution_.converged = true;
    solution_.measure_variances(point_.x.size());
    const std::vector<double> at_supremum = solution_.variances;

    std::vector<double> drift = point_.x;
    solution_.null_space.project(drift);
    std::ranges::transform(point_.x, drift, point_.x.begin(), std::minus());
    likelihood_.choose(View::kPlain);
    Penalised penalised(likelihood_, &policy_.prior);
    Holding holding(penalised, policy_.held);
    WithinNullSpace restricted(holding, solution_.null_space);
    restricted.evaluate(point_);
    maximiser_.maximise(restricted, point_, 0);  // the last digits of these parameters do not matter
    solution_.converged = std::isfinite(point_.value);

    policy_.prior.add_curvature(solution_.null_space.copy_information(maximiser_.information));
    solution_.measure_variances(maximiser_.information.factor(0) ? point_.x.size() : 0);
    solution_.variances.resize(point_.x.size(), NAN);
    for (std::size_t j = 0; j < point_.x.size(); ++j) {
      if (solution_.undetermined[j]) continue;
      solution_.variances[j] = at_supremum[j];
      // Where the damping is a fair part of a parameter's curvature, the climb has stopped short.
      if (at_supremum[j] > 0.01 / rounding()) solution_.unresolved.push_back(j);
    }
  }

  Likelihood& likelihood_;
  const SolvePolicy& policy_;
  Solution& solution_;
  Maximiser& maximiser_ = solution_.maximiser;
  Point& point_ = solution_.point;
  Holding plain_{likelihood_, policy_.held};
  bool was_stopped_ = false;  // the last climb
};

}  // namespace

Status Solution::status(std::size_t parameter) const {
  if (!converged || std::ranges::binary_search(unresolved, parameter)) return Status::kUnconverged;
  if (undetermined[parameter]) return Status::kBoundary;
  if (!has_information) return Status::kTooLarge;
  return is_unchecked ? Status::kUnchecked : Status::kOk;
}

void Solution::measure_variances(std::size_t count) {
  variances.assign(converged && has_information ? count : 0, 0);
  if (variances.empty()) return;
  maximiser.information.inverse_root(count, root);
  gram_diagonal(root, variances);
}

void Solution::declare_finite(int steps) {
  maximiser.steps = steps;
  verdict = Verdict::kFinite;
  prior = PriorUse::kNone;
  converged = has_information = true;
  kept_limits = is_unchecked = false;
  undetermined.assign(point.x.size(), false);
  unresolved.clear();
  variances.resize(root.size());
  gram_diagonal(root, variances);
}

void solve(Likelihood& likelihood, const SolvePolicy& policy, Solution& solution) {
  Solving(likelihood, policy, solution).run();
}

}  // namespace hopfit
