#include "inference/query.hpp"

#include <algorithm>
#include <cmath>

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

Answer answer_exactly(const ExactInference& exact, const Question& question) {
  Beliefs beliefs = exact.beliefs();
  require_possible_evidence(beliefs.log_z, question);
  Answer result;
  result.log_z = beliefs.log_z;
  result.marginals = std::move(beliefs.of_variables);
  if (question.most_probable) result.state = exact.most_probable();
  return result;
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
  const ExactInference exact(factors, question.max_cells);
  Answer result;
  if (exact.fits()) {
    result = answer_exactly(exact, question);
  } else {
    with_threads_for_slices(model.terms, [&] { result = answer_approximately(model, factors, question); });
  }
  if (question.most_probable) result.state_log_weight = condition(factors, result.state).log_constant;
  return result;
}

}  // namespace hopfit
