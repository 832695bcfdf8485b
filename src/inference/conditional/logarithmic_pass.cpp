#include "inference/conditional/logarithmic_pass.hpp"

#include <algorithm>
#include <cmath>

namespace hopfit {
namespace {

class LogarithmicPass {
 public:
  explicit LogarithmicPass(const ConditionalPass& pass)
      : pass_(pass), plan_(*pass.plan), patterns_(*pass.patterns), slots_(plan_.tree.slot_count) {}

  double run() {
    if (pass_.expected != nullptr) std::fill_n(pass_.expected, plan_.parameter_count, 0.0);
    if (pass_.means != nullptr) std::fill_n(pass_.means, patterns_.count * plan_.feature_count, 0.0);
    double total = 0;
    for (pattern_ = 0; pattern_ < patterns_.count; ++pattern_) {
      const double count = pass_.counts[pattern_];
      if (count == 0) continue;
      for (std::size_t i = 0; i < plan_.tree.factors.size(); ++i) set_factor(i);
      total += count * propagate_up(plan_.tree, slots_, SlotScale::kLogarithms);
      propagate_down(plan_.tree, slots_, SlotScale::kLogarithms);
      for (std::size_t i = 0; i < plan_.factors.size(); ++i) add_marginals(i, count);
    }
    return total;
  }

 private:
  bool holds(const std::vector<Word>& planes, std::size_t plane) const {
    return has_row(planes.data() + plane * plane_words(patterns_.count), pattern_);
  }

  // Calls visit(cell, parameter) for the factor's parameters whose covariate holds.
  template <class Visit>
  void for_each_active(const ConditionalPlan::Factor& factor, const Visit& visit) const {
    for (std::size_t c = 0; c < factor.covariates.size(); ++c) {
      if (c > 0 && !holds(patterns_.covariates, factor.covariates[c])) continue;
      for (std::size_t f = 0; f < factor.features(); ++f)
        visit(factor.feature_cells[f], factor.parameter(f, c));
    }
  }

  void set_factor(std::size_t i) {
    const auto logs = std::span(slots_).subspan(plan_.tree.factors[i].values, plan_.tree.factors[i].cells);
    std::ranges::fill(logs, 0);
    if (i >= plan_.factors.size()) {
      for (const std::size_t cell : plan_.impossible[i - plan_.factors.size()]) logs[cell] = -HUGE_VAL;
      return;
    }
    const ConditionalPlan::Factor& factor = plan_.factors[i];
    for_each_active(factor, [&](std::size_t cell, std::size_t j) { logs[cell] += pass_.parameters[j]; });
    if (patterns_.allowed.empty() || factor.first_level == ConditionalPlan::kNoLevels) return;
    for (std::size_t level = 0; level < logs.size(); ++level) {
      if (!holds(patterns_.allowed, factor.first_level + level)) logs[level] = -HUGE_VAL;
    }
  }

  void add_marginals(std::size_t i, double count) const {
    const ConditionalPlan::Factor& factor = plan_.factors[i];
    const double* const marginals = &slots_[plan_.tree.factors[i].marginals];
    if (pass_.expected != nullptr)
      for_each_active(factor,
                      [&](std::size_t cell, std::size_t j) { pass_.expected[j] += count * marginals[cell]; });
    for (std::size_t f = 0; pass_.means != nullptr && f < factor.features(); ++f)
      pass_.means[pattern_ * plan_.feature_count + factor.first_feature + f] =
          count * marginals[factor.feature_cells[f]];
  }

  const ConditionalPass& pass_;
  const ConditionalPlan& plan_;
  const PatternPlanes& patterns_;
  std::vector<double> slots_;
  std::size_t pattern_ = 0;
};

}  // namespace

bool needs_logarithms(const ConditionalPlan& plan, const double* parameters) {
  constexpr double kLargestPlain = 150;  // a double holds the product of four such exponentials
  return plan.tree.factors.size() > 1 && std::any_of(parameters, parameters + plan.parameter_count,
                                                     [](double x) { return std::abs(x) > kLargestPlain; });
}

double run_logarithmic_pass(const ConditionalPass& pass) { return LogarithmicPass(pass).run(); }

}  // namespace hopfit
