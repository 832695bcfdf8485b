#include "inference/query.hpp"

#include <algorithm>
#include <cmath>

#include <array>
#include <utility>
#include "hopfit/error.hpp"
#include "inference/belief_propagation.hpp"
#include "inference/exact_inference.hpp"
#include "inference/sampling/annealing.hpp"
#include "inference/sampling/mixing.hpp"
#include "inference/sampling/row_slices.hpp"

namespace hopfit {
namespace {

void require_possible_evidence(double log_z, const Question& question) {
  if (log_z > -HUGE_VAL || std::isnan(log_z)) return;
  if (std::ranges::count(question.evidence, kMissingLevel) == std::ssize(question.evidence))
    throw InputError("the model's tables together allow no state; check their zeros");
  throw InputError("the model gives this evidence probability zero; check the evidence");
}

// A table over the free variables among `joint`, spread out over all of them.
std::vector<double> with_fixed_variables(const Factors& factors, std::span<const VariableId> joint,
                                         std::span<const double> of_free) {
  std::vector<std::size_t> places{0};
  std::size_t cells = 1;
  for (const VariableId v : joint) {
    cells *= factors.levels[v];
    for (const std::size_t place : std::exchange(places, {})) {
      for (std::size_t level = 0; level < factors.levels[v]; ++level) {
        if (factors.fixed[v] == kMissingLevel || level == factors.fixed[v])
          places.push_back(place * factors.levels[v] + level);
      }
    }
  }
  std::vector<double> table(cells);
  for (std::size_t i = 0; i < places.size(); ++i) table[places[i]] = of_free[i];
  return table;
}

// Nothing if the junction tree is too large. The last factor's belief answers for `joint`, if that has any.
std::optional<Answer> answer_exactly(const Factors& factors, std::span<const VariableId> joint,
                                     const Question& question) {
  const ExactInference exact(factors, question.max_cells);
  if (!exact.fits()) return std::nullopt;
  Beliefs beliefs = exact.beliefs();
  require_possible_evidence(beliefs.log_z, question);
  Answer result;
  result.log_z = beliefs.log_z;
  result.marginals = std::move(beliefs.of_variables);
  if (question.most_probable) result.state = exact.most_probable();
  if (!joint.empty())
    result.exact_joint = with_fixed_variables(factors, joint, beliefs.of_factors[factors.logs.size() - 1]);
  return result;
}

// A flat table over the free variables puts them in one clique, and changes nothing else.
Factors with_flat_table(Factors factors, std::span<const VariableId> variables) {
  std::size_t cells = 1;
  for (const VariableId v : variables) {
    if (factors.fixed[v] != kMissingLevel) continue;
    factors.scopes.add(v);
    cells *= factors.levels[v];
  }
  factors.scopes.end_list();
  factors.logs.push_back(std::vector<double>(cells));
  return factors;
}

double largest_gap(std::span<const double> a, std::span<const double> b) {
  double gap = 0;
  for (std::size_t i = 0; i < a.size(); ++i) gap = std::max(gap, std::abs(a[i] - b[i]));
  return gap;
}

Answer answer_approximately(const Distribution& model, const Factors& factors, const Question& question) {
  constexpr double kAffordableCells = 1e8;
  const double iterations =
      std::clamp(kAffordableCells / static_cast<double>(factors.logs.items().size() + 1), 30.0, 1000.0);
  LoopyBeliefs loopy = propagate_beliefs(factors, 1e-6, static_cast<int>(iterations));
  ModelSampler prepared(model, question.evidence, question.seed);
  SampledBeliefs sampled = sample_beliefs(model, prepared);
  Answer result;
  result.std_error = sampled.std_error;
  result.reliable = sampled.reliable;
  result.disagreement = largest_gap(loopy.of_variables.items(), sampled.marginals.items());
  const double noise = sampled.std_error * largest_chance_deviation(sampled.marginals.items().size());
  // Belief propagation sees one mode, and would round a light one's share down to nothing.
  const bool confirmed = loopy.converged && sampled.reliable && result.disagreement <= noise &&
                         prepared.sampler.groups().empty();
  result.source = confirmed ? Answer::Source::kBeliefPropagation : Answer::Source::kSampling;
  result.marginals = std::move(confirmed ? loopy.of_variables : sampled.marginals);
  result.log_z = confirmed && !sampled.log_z ? loopy.log_z : sampled.log_z;
  if (question.most_probable) result.state = anneal_to_a_mode(prepared);
  return result;
}

}  // namespace

Answer answer(const Distribution& model, const Question& question) {
  const Factors factors = condition(to_factors(model), question.evidence);
  require_possible_evidence(factors.log_constant, question);
  const auto is_free = [&](VariableId v) { return factors.fixed[v] == kMissingLevel; };
  const bool has_free_joint = std::ranges::any_of(question.joint, is_free);
  std::optional<Answer> exact;
  if (has_free_joint)
    exact = answer_exactly(with_flat_table(factors, question.joint), question.joint, question);
  if (!exact) exact = answer_exactly(factors, {}, question);
  Answer result;
  if (exact) {
    result = std::move(*exact);
  } else {
    with_threads_for_slices(model.terms, [&] { result = answer_approximately(model, factors, question); });
  }
  if (!has_free_joint) result.exact_joint = with_fixed_variables(factors, question.joint, std::array{1.0});
  if (question.most_probable) result.state_log_weight = condition(factors, result.state).log_constant;
  return result;
}

}  // namespace hopfit
