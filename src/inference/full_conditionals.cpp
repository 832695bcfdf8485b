#include "inference/full_conditionals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "machine/parallel_for.hpp"
#include "model/limits.hpp"

namespace hopfit {
namespace {

// A float holds e^88, and the odds of up to 1,000 levels are summed.
constexpr double kLargestQuickLogOdds = 75;

double bound_log_odds(std::span<const double> weights, std::size_t choices) {
  double largest = 0;
  for (std::size_t level = 0; level < choices; ++level) {
    double up = 0;
    double down = 0;
    for (std::size_t i = level; i < weights.size(); i += choices) {
      up += std::max(weights[i], 0.0);
      down += std::max(-weights[i], 0.0);
    }
    largest = std::max({largest, up, down});
  }
  return largest;
}

void temper_variable(FullConditionals& conditionals, VariableId v, double power) {
  const bool needs_logs = power * conditionals.largest_log_odds[v] > kLargestQuickLogOdds;
  conditionals.needs_logs[v] = needs_logs ? 1 : 0;
  float* quick = conditionals.quick_weights.data() + conditionals.weights.start(v);
  for (const double weight : conditionals.weights[v]) {
    const auto log = static_cast<float>(power * weight);
    *quick++ = needs_logs ? log : std::exp(log);
  }
}

class ConditionalCompiler {
 public:
  ConditionalCompiler(FullConditionals& out, const TermSet& terms, std::span<const double> parameters)
      : out_(out), terms_(terms), parameters_(parameters) {}

  void add_variable(VariableId v) {
    product_count_ = 0;
    weights_.assign(terms_.levels(v) - 1, 0);
    for (const TermId term : terms_.containing(v)) add_term(v, term);
    out_.inputs.end_list();
    out_.products.end_list();
    out_.most_products = std::max(out_.most_products, product_count_);
    out_.weights.push_back(weights_);
    out_.largest_log_odds.push_back(bound_log_odds(weights_, terms_.levels(v) - 1));
  }

 private:
  // One input for each combination of the other variables' non-baseline levels.
  void add_term(VariableId v, TermId term) {
    const auto variables = terms_[term];
    const auto theta = parameters_.subspan(terms_.offset(term), terms_.parameter_count(term));
    if (variables.size() == 1) {
      std::ranges::copy(theta, weights_.begin());
      return;
    }
    const std::size_t choices = terms_.levels(v) - 1;
    std::size_t stride = 1;
    for (std::size_t i = variables.size() - 1; variables[i] != v; --i)
      stride *= terms_.levels(variables[i]) - 1;
    for (std::size_t outer = 0; outer < theta.size(); outer += stride * choices) {
      for (std::size_t index = outer; index < outer + stride; ++index) {
        add_input(v, term, index);
        for (std::size_t level = 0; level < choices; ++level)
          weights_.push_back(theta[index + level * stride]);
      }
    }
  }

  void add_input(VariableId v, TermId term, std::size_t index) {
    const auto variables = terms_[term];
    if (variables.size() == 2) {
      const bool is_first = variables[0] == v;
      const auto level = static_cast<std::uint32_t>(is_first ? index : index / (terms_.levels(v) - 1));
      return out_.inputs.add(out_.first_plane[variables[is_first ? 1 : 0]] + level);
    }
    terms_.parameter_levels(term, index, at_);
    out_.inputs.add(out_.state_planes() + product_count_++);
    out_.products.add(static_cast<std::uint32_t>(variables.size() - 1));
    for (std::size_t i = 0; i < variables.size(); ++i) {
      if (variables[i] != v) out_.products.add(out_.first_plane[variables[i]] + at_[i] - 1);
    }
  }

  FullConditionals& out_;
  const TermSet& terms_;
  std::span<const double> parameters_;
  std::vector<double> weights_;
  std::array<Level, kMaxTermSize> at_{};
  std::uint32_t product_count_ = 0;
};

}  // namespace

FullConditionals::FullConditionals(const TermSet& terms, std::span<const double> parameters) {
  for (const std::uint32_t levels : terms.levels()) first_plane.push_back(first_plane.back() + levels - 1);
  ConditionalCompiler compiler(*this, terms, parameters);
  for (VariableId v = 0; v < terms.variable_count(); ++v) compiler.add_variable(v);
  temper(1);
}

std::vector<std::uint32_t> FullConditionals::all_levels() const {
  std::vector<std::uint32_t> counts(size());
  for (VariableId v = 0; v < counts.size(); ++v) counts[v] = levels(v);
  return counts;
}

void FullConditionals::temper(double power) {
  quick_weights.resize(weights.items().size());
  needs_logs.resize(size());
  for (VariableId v = 0; v < size(); ++v) temper_variable(*this, v, power);
}

// Compiled from the parameters' own numbers, the weights say where they come from.
ConditionalsUpdater::ConditionalsUpdater(const TermSet& terms) {
  std::vector<double> numbers(terms.parameter_count());
  std::iota(numbers.begin(), numbers.end(), 0.0);
  const FullConditionals numbered(terms, numbers);
  sources_.assign(numbered.weights.items().begin(), numbered.weights.items().end());
}

void ConditionalsUpdater::update(FullConditionals& conditionals, std::span<const double> parameters) const {
  const auto update_variable = [&](VariableId v) {
    const std::span<double> weights = conditionals.weights.edit(v);
    const std::uint32_t* source = sources_.data() + conditionals.weights.start(v);
    for (double& weight : weights) weight = parameters[*source++];
    conditionals.largest_log_odds[v] = bound_log_odds(weights, conditionals.levels(v) - 1);
    temper_variable(conditionals, v, 1);
  };
  parallel_for(conditionals.size(), update_variable,
               Sharing::by_time(conditionals.size(), conditionals.sweep_seconds()));
}

}  // namespace hopfit
