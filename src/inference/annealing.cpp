#include "inference/annealing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/bit_kernels.hpp"
#include "hopfit/error.hpp"
#include "inference/gibbs_chains.hpp"
#include "inference/impossible.hpp"
#include "inference/mixing.hpp"
#include "inference/score_kernels.hpp"

namespace hopfit {
namespace {

// Chains under the model raised to a power that can be changed.
class TemperedChains {
 public:
  TemperedChains(const Model& original, std::span<const Level> evidence, std::uint64_t seed)
      : model(without_impossible_cells(original)),
        conditionals(model.terms, model.parameters),
        chains(conditionals, ~seed, 0) {
    chains.clamp(evidence);
    chains.randomise();
  }

  void sweep_at(double power, int sweeps) {
    conditionals.temper(power);
    chains.sweep(sweeps);
  }

  // As many steps as `work` weight reads pay for.
  int affordable(double work, int least, int most) const {
    return static_cast<int>(std::clamp<double>(work / conditionals.sweep_cost(), least, most));
  }

  const Model model;
  FullConditionals conditionals;
  GibbsChains chains;
};

struct ImportanceWeights {
  BlockValues shares{};  // sum to 1
  double log_mean = 0;
  double effective_chains = 0;
};

// The power rises slowly at first, where the log-weights vary most.
ImportanceWeights anneal_from_uniform(TemperedChains& run, int steps) {
  BlockValues logs{};
  double power = 0;
  for (int step = 1; step <= steps; ++step) {
    const double next = std::pow(static_cast<double>(step) / steps, 2);
    const BlockValues energies = log_weights(run.conditionals, run.chains.planes());
    for (std::size_t chain = 0; chain < kBlockRows; ++chain) logs[chain] += (next - power) * energies[chain];
    run.sweep_at(power = next, 2);
  }
  ImportanceWeights weights;
  const double largest = std::ranges::max(logs);
  std::ranges::transform(logs, weights.shares.begin(), [&](double log) { return std::exp(log - largest); });
  const double total = std::accumulate(weights.shares.begin(), weights.shares.end(), 0.0);
  for (double& share : weights.shares) share /= total;
  weights.log_mean = largest + std::log(total / kBlockRows);
  weights.effective_chains =
      1 / std::inner_product(weights.shares.begin(), weights.shares.end(), weights.shares.begin(), 0.0);
  return weights;
}

// `shares` is null for equal ones.
Frequencies average_over_sweeps(TemperedChains& run, int sweeps, const double* shares) {
  std::vector<double> sums(run.conditionals.state_planes());
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    run.chains.sweep(1);
    for (std::size_t p = 0; p < sums.size(); ++p) {
      sums[p] +=
          sum_common_rows(std::array<const Word*, 1>{run.chains.planes()[p].data()}, kBlockWords, shares);
    }
  }
  for (double& sum : sums) sum /= sweeps * (shares == nullptr ? double{kBlockRows} : 1);
  Frequencies marginals;
  for (VariableId v = 0; v < run.conditionals.size(); ++v) {
    const auto others =
        std::span(sums).subspan(run.conditionals.first_plane[v], run.conditionals.levels(v) - 1);
    marginals.add(std::max(1 - std::accumulate(others.begin(), others.end(), 0.0), 0.0));
    marginals.push_back(others);
  }
  return marginals;
}

// Whether some chain is caught in an impossible cell. Throws InputError if all are.
bool has_impossible_chains(const Model& model, const GibbsChains& chains) {
  if (model.impossible.empty()) return false;
  BlockColumns rows(model.terms.levels(), kBlockRows);
  chains.store(rows);
  const std::uint32_t caught = impossible_rows(model, rows.columns(), 0).count();
  if (caught < kBlockRows) return caught > 0;
  throw InputError(
      "sampling found no possible state; check the evidence, or raise --memory for an exact answer");
}

double log_of_free_states(const TermSet& terms, std::span<const Level> evidence) {
  double sum = 0;
  for (VariableId v = 0; v < terms.variable_count(); ++v) {
    if (evidence.empty() || evidence[v] == kMissingLevel) sum += std::log(terms.levels(v));
  }
  return sum;
}

}  // namespace

SampledBeliefs sample_beliefs(const Model& model, std::span<const Level> evidence, std::uint64_t seed) {
  constexpr double kEnoughChains = 32;
  TemperedChains run(model, evidence, seed);
  const Mixing mixing = measure_mixing(run.conditionals, evidence, seed);
  const ImportanceWeights weights = anneal_from_uniform(run, run.affordable(5e7, 2, 4000));
  const bool weights_hold = weights.effective_chains >= kEnoughChains;
  const bool weighted = weights_hold && !mixing.mixed;
  const int sweeps = run.affordable(1e8, 32, 4000);
  run.chains.sweep(mixing.sweeps());

  SampledBeliefs beliefs;
  beliefs.marginals = average_over_sweeps(run, sweeps, weighted ? weights.shares.data() : nullptr);
  const double draws =
      mixing.mixed ? kBlockRows * (1.0 + sweeps / (2.0 * mixing.lag)) : weights.effective_chains;
  beliefs.std_error = 0.5 / std::sqrt(draws);
  beliefs.reliable = !has_impossible_chains(model, run.chains) && (mixing.mixed || weights_hold);
  if (weights_hold)
    beliefs.log_z = run.model.log_scale + log_of_free_states(model.terms, evidence) + weights.log_mean;
  return beliefs;
}

std::vector<Level> anneal_to_a_mode(const Model& model, std::span<const Level> evidence, std::uint64_t seed) {
  constexpr int kSteps = 40;
  TemperedChains run(model, evidence, seed);
  const int sweeps = run.affordable(2e6, 1, 50);
  for (int step = 0; step < kSteps; ++step) run.sweep_at(0.1 * std::pow(1.17, step), sweeps);  // up to 46
  run.sweep_at(1e4, 4);
  const BlockValues energies = log_weights(run.conditionals, run.chains.planes());
  const auto best = static_cast<std::size_t>(std::ranges::max_element(energies) - energies.begin());
  std::vector<Level> state(run.conditionals.size());
  for (VariableId v = 0; v < state.size(); ++v) {
    while (!run.chains.at(v, state[v]).test(best)) ++state[v];
  }
  return state;
}

}  // namespace hopfit
