#include "estimate/ipf.hpp"

#include <algorithm>
#include <cmath>

namespace hopfit {

// `smoothing` is spread evenly over the cells, so that the smoothed margins agree with each other.
void ProportionalFitter::add_log_margin(const RegionPlan& plan, const TableCounts& counts, TermId term,
                                        double smoothing, double power, std::vector<double>& parameters) {
  if (power == 0) return;
  plan.margin(term, counts.margins, table_);
  const double each = smoothing * static_cast<double>(plan.most_cells) / static_cast<double>(table_.size());
  for (double& cell : table_) cell = power * std::log(std::max(cell, 0.0) + each);
  plan.add_to_parameters(term, table_, parameters);
}

// The value comes by formula, without clamps or prior.
void ProportionalFitter::fit_independence(const RegionLikelihood& likelihood, double smoothing,
                                          Point& point) {
  const RegionPlan& plan = likelihood.plan();
  const TermSet& terms = plan.terms();
  const TableCounts& counts = likelihood.counts();
  point.x.assign(terms.parameter_count(), 0);
  point.value = 0;
  for (TermId t = plan.first_term(); t < terms.size(); ++t) {
    if (terms[t].size() > 1) continue;
    add_log_margin(plan, counts, t, smoothing, 1, point.x);
    double z = 1;
    for (std::size_t j = terms.offset(t); j < terms.offset(t + 1); ++j) {
      z += std::exp(point.x[j]);
      point.value += point.x[j] * counts.margins[j];
    }
    point.value -= counts.total() * std::log(z);
  }
}

bool ProportionalFitter::first_cycle(const RegionLikelihood& likelihood, Objective& climbed, double smoothing,
                                     Point& point, Maximiser* maximiser) {
  const RegionPlan& plan = likelihood.plan();
  fit_independence(likelihood, smoothing, independent_);
  point.x.assign(plan.terms().parameter_count(), 0);
  for (TermId t = plan.first_term(); t < plan.terms().size(); ++t)
    add_log_margin(plan, likelihood.counts(), t, smoothing, plan.counting_numbers[t], point.x);
  if (maximiser != nullptr) {
    maximiser->factor(climbed, point);  // the same pass evaluates the point
  } else {
    climbed.evaluate(point);
  }
  if (point.value >= independent_.value) return false;

  for (int halving = 0; halving < 60; ++halving) {
    trial_.x.resize(point.x.size());
    std::ranges::transform(point.x, independent_.x, trial_.x.begin(),
                           [](double a, double b) { return (a + b) / 2; });
    climbed.evaluate(trial_);
    if (std::isfinite(point.value) && trial_.value <= point.value + point.noise) return halving > 0;
    std::swap(point, trial_);
  }
  return true;
}

int ProportionalFitter::fit(RegionLikelihood& likelihood, Point& point, const StopRule& stop) {
  constexpr int kMaxCycles = 200'000;
  const int most_cycles = stop.max_steps > 0 ? stop.max_steps : kMaxCycles;
  const double tolerance = stop.linear_tolerance();
  const RegionPlan& plan = likelihood.plan();
  const std::vector<double>& observed = likelihood.counts().margins;
  point.x.assign(plan.terms().parameter_count(), 0);
  expected_ = observed;
  double last_change = 0;
  for (int cycle = 1; cycle <= most_cycles; ++cycle) {
    trial_.x = point.x;
    for (TermId t = plan.first_term(); t < plan.terms().size(); ++t) {
      if (!plan.terms().is_generator(t)) continue;
      likelihood.evaluate(point);
      std::ranges::transform(observed, point.gradient, expected_.begin(), std::minus());
      plan.margin(t, observed, table_);
      plan.margin(t, expected_, fitted_);
      std::ranges::transform(table_, fitted_, table_.begin(),
                             [](double a, double b) { return std::log(a / b); });
      plan.add_to_parameters(t, table_, point.x);
    }
    if (!std::isfinite(point.value)) return 0;
    double change = 0;
    for (std::size_t j = 0; j < point.x.size(); ++j)
      change = std::max(change, std::abs(point.x[j] - trial_.x[j]));
    // At a linear rate r, what remains is change * r / (1 - r). A change that stops falling is rounding.
    const double rate = change / last_change;
    if (rate < 1 ? change < tolerance * (1 - rate) : change < tolerance) return cycle;
    last_change = change;
  }
  return 0;
}

}  // namespace hopfit
