#include "region/cost_model.hpp"

#include <algorithm>

#include "inference/conditional/conditional_moments.hpp"

namespace hopfit {
namespace {

constexpr double kLanes = 8;
constexpr double kMaxObservations = 1e6;  // more may be a few rows with large counts

double one_pattern_cost(const RegionSize& size) {
  return 30 + 2 * size.parameters + size.cells * (6 + 4 * size.factors / size.interior);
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
  return std::max(patterns, kLanes) * one_pattern_cost(*this) + step_cost();
}

double RegionSize::information_cost() const {
  const double factoring = factoring_cost();
  if (!uses_tape(*this))
    return factoring + patterns * (features * one_pattern_cost(*this) + 20 * active * active);
  const double covariances = features * (3 * features + 2 * cells);
  const double sums = 0.65 * std::min(parameters * parameters - 0.75 * keyed * keyed, 3 * active * active);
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

// Two hops on a five-level lattice take 170,000 operations an observation, or 2,500 for each own parameter.
Budget::Budget(double scale, double observations, std::size_t variables)
    : memory_(3e8 * std::max(scale, 1.0)) {
  const double unit = scale * std::clamp(observations, 1e4, kMaxObservations);
  most_ = 3e5 * unit;
  per_parameter_ = 5e3 * unit;
  least_ = 3e6 * unit / static_cast<double>(variables);  // half a second in all is always allowed
  const double actual = scale * std::min(observations, kMaxObservations);
  most_when_shrunk_ = 6e4 * actual;
  per_parameter_when_shrunk_ = 5e3 * actual;
}

double Budget::for_vertex(std::size_t own_parameters, double reach) const {
  return std::min(most_,
                  std::max(least_, per_parameter_ * static_cast<double>(own_parameters) * reach * reach));
}

// Freeing a neighbour sharpens all the vertex's parameters by about the square of their coupling, which
// falls with the larger of their degrees.
double Budget::for_growth(double so_far, std::size_t own_parameters, std::size_t degree, double share) const {
  const double worth =
      per_parameter_when_shrunk_ * static_cast<double>(own_parameters) / static_cast<double>(degree);
  return std::min(share * most_when_shrunk_, std::max(share * least_, so_far + share * worth));
}

bool Budget::allows(const RegionSize& size, double cost) const {
  return size.forms_information() && size.memory() <= memory_ && size.fit_cost() <= cost;
}

bool Budget::allows_examining(const RegionSize& size) const { return 20 * size.factoring_cost() <= most_; }

}  // namespace hopfit
