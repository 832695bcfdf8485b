#include "region/cost_model.hpp"

#include <algorithm>

#include "inference/conditional_moments.hpp"

namespace hopfit {
namespace {

constexpr double kLanes = 8;
constexpr double kMaxObservations = 1e6;  // more may be a few rows with large counts

double one_pattern_cost(const RegionSize& size) {
  return 30 + 2 * size.parameters + size.cells * (6 + 4 * size.factors / size.interior);
}

double factoring_cost(const RegionSize& size) {
  return size.parameters * size.parameters * (size.parameters / 3 + 60);
}

bool uses_tape(const RegionSize& size) {
  return size.patterns > 1 && size.features * size.cells <= kMaxTapeSize;
}

}  // namespace

void RegionSize::add_term(double term_parameters, double per_pattern, bool within_interior) {
  parameters += term_parameters;
  active += per_pattern;
  if (!within_interior) return;
  factors += 1;
  features += term_parameters;
}

double RegionSize::pass_cost() const {
  constexpr double kBookkeepingPerParameter = 600;  // the solver's scalar work on each step
  return std::max(patterns, kLanes) * one_pattern_cost(*this) + kBookkeepingPerParameter * parameters;
}

double RegionSize::information_cost() const {
  const double factoring = factoring_cost(*this);
  if (!uses_tape(*this))
    return factoring + patterns * (features * one_pattern_cost(*this) + 20 * active * active);
  const double covariances = features * (3 * features + 2 * cells);
  const double sums = 0.65 * std::min(parameters * parameters, 3 * active * active);
  return factoring + std::max(patterns, kLanes) * (covariances + sums);
}

double RegionSize::fit_cost() const {
  if (!forms_information()) return 200 * pass_cost();
  const double making_tape = uses_tape(*this) ? 1500 * features * (features + cells) : 0;
  return 15 * pass_cost() + 2 * information_cost() + making_tape;
}

double RegionSize::memory() const {
  const double matrices = forms_information() ? 3 * parameters * parameters : 40 * parameters;
  const double tape = uses_tape(*this) ? 10 * features * (features + cells) : 0;
  return 8 * (matrices + tape + 2 * kLanes * cells + patterns * (6 + parameters / 32));
}

double counting_cost(double observations) { return 1e5 + 10 * std::min(observations, kMaxObservations); }

Budget::Budget(double scale, double observations) : memory_(3e8 * std::max(scale, 1.0)) {
  // Enough for two hops on a five-level lattice, in about the time that other programs take for one vertex.
  constexpr double kCostPerObservation = 3e5;
  full_ = scale * kCostPerObservation * std::clamp(observations, 1e4, kMaxObservations);
  shrunk_ = scale * kCostPerObservation / 5 * std::min(observations, kMaxObservations);
}

bool Budget::allows(const RegionSize& size, bool whole_component) const {
  return size.forms_information() && size.memory() <= memory_ &&
         size.fit_cost() <= (whole_component ? 4 * size.interior * full_ : full_);
}

bool Budget::allows_examining(const RegionSize& size) const { return 20 * factoring_cost(size) <= full_; }

bool Budget::allows_shrunk(const RegionSize& size) const {
  return allows(size, false) && size.fit_cost() <= shrunk_;
}

}  // namespace hopfit
