#include "inference/sampling/annealing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/bit_kernels.hpp"
#include "hopfit/error.hpp"
#include "inference/impossible.hpp"
#include "machine/control.hpp"

namespace hopfit {
namespace {

// As many steps as `work` pays for, when each costs `cost`.
int affordable(double work, double cost, int least, int most) {
  return static_cast<int>(std::clamp<double>(work / cost, least, most));
}

// The chains that are nearest to the `chosen` centre of each group. Pairs need no choice, since
// annealing from a single centre finds all their modes.
BlockPlane chains_in_modes(const Sampler& sampler, GibbsChains& chains, std::vector<std::size_t>& chosen) {
  constexpr std::size_t kSmallGroup = 2;
  const bool choosing = chosen.empty();
  BlockPlane rows = chains.running();
  for (std::size_t g = 0; g < sampler.groups().size(); ++g) {
    const Centres& centres = sampler.groups()[g].centres;
    const Tags tags =
        centres.variables.size() > kSmallGroup ? CentreScores(centres, chains).nearest() : Tags{rows};
    const auto count = [&](const BlockPlane& tag) { return (tag & rows).count(); };
    if (choosing) chosen.push_back(std::ranges::max_element(tags, {}, count) - tags.begin());
    rows = rows & tags[chosen[g]];
  }
  return rows;
}

// What the chains show, look after look: their margins, and their share and margins in the commonest mode.
struct Survey {
  Survey(const ModelSampler& model, GibbsChains& chains, int looks)
      : in_mode(all_variables(chains), 1, model.conditionals) {
    constexpr int kModeLooks = 32;
    std::vector<double> sums(model.conditionals.state_planes());
    int mode_looks = 0;
    Stage stage("sample", looks);
    for (int look = 0; look < looks; ++look, stage.advance()) {
      model.sampler.sweep(chains, 1);
      for (std::size_t p = 0; p < sums.size(); ++p) sums[p] += chains.planes()[p].count();
      if (look % (looks / kModeLooks) != 0) continue;
      const BlockPlane rows = chains_in_modes(model.sampler, chains, mode);
      in_mode.add(chains, {rows});
      mode_share += rows.count();
      ++mode_looks;
    }
    mode_share /= double{kBlockRows} * mode_looks;
    for (double& sum : sums) sum /= double{kBlockRows} * looks;
    for (VariableId v = 0; v < model.conditionals.size(); ++v) {
      const auto others =
          std::span(sums).subspan(model.conditionals.first_plane[v], model.conditionals.levels(v) - 1);
      marginals.add(std::max(1 - std::accumulate(others.begin(), others.end(), 0.0), 0.0));
      marginals.push_back(others);
    }
  }

  static std::vector<VariableId> all_variables(const GibbsChains& chains) {
    std::vector<VariableId> all(chains.conditionals().size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  Frequencies marginals;
  std::vector<std::size_t> mode;
  LevelTally in_mode;
  double mode_share = 0;
};

// Z is one mode's part of it, by annealing from that mode's margins, over the mode's share of the chains.
std::optional<double> anneal_for_log_z(const ModelSampler& model, GibbsChains& chains, Survey& survey) {
  constexpr double kEnoughChains = 32;
  if (survey.mode_share * kBlockRows < kEnoughChains / 4) return std::nullopt;
  const Centres centre = survey.in_mode.centres(1);
  const BlockValues start = log_weights(model.conditionals, chains.planes());
  const int steps = affordable(5e7, bridge_cost(centre, model.conditionals), 2, 4000);
  BlockValues logs = Bridge(centre, chains).climb({chains.running()}, steps);
  const BlockPlane arrived = chains_in_modes(model.sampler, chains, survey.mode);
  for (std::size_t row = 0; row < kBlockRows; ++row)
    logs[row] = arrived.test(row) ? logs[row] + start[row] : -HUGE_VAL;
  const MeanWeight mean(logs);
  if (mean.effective < kEnoughChains) return std::nullopt;
  return model.softened.log_scale + mean.log - std::log(survey.mode_share);
}

// Whether some chain is caught in an impossible cell. Throws InputError if all are.
bool has_impossible_chains(const Distribution& model, const GibbsChains& chains) {
  if (model.impossible.empty()) return false;
  const std::uint32_t caught = impossible_rows(model, chains.columns(), 0).count();
  if (caught < kBlockRows) return caught > 0;
  throw InputError(
      "sampling found no possible state; check the evidence, or raise --memory for an exact answer");
}

// The best state that the chains reach as the model is raised to ever higher powers, from `first` on.
std::pair<double, std::vector<Level>> cool(ModelSampler& model, GibbsChains& chains, double first) {
  constexpr double kLastPower = 46;
  constexpr double kStep = 1.17;
  const int sweeps = affordable(2e6, model.conditionals.sweep_cost(), 1, 50);
  for (int step = 0; first * std::pow(kStep, step) < kLastPower; ++step) {
    model.conditionals.temper(first * std::pow(kStep, step));
    chains.sweep(sweeps);
  }
  model.conditionals.temper(1e4);
  chains.sweep(4);
  model.conditionals.temper(1);
  const BlockValues energies = log_weights(model.conditionals, chains.planes());
  const auto best = static_cast<std::size_t>(std::ranges::max_element(energies) - energies.begin());
  std::vector<Level> state(model.conditionals.size());
  for (VariableId v = 0; v < state.size(); ++v) state[v] = chains.level(v, best);
  return {energies[best], state};
}

}  // namespace

SampledBeliefs sample_beliefs(const Distribution& model, const ModelSampler& prepared) {
  const Sampler& sampler = prepared.sampler;
  const Mixing& mixing = prepared.mixing;
  GibbsChains chains = prepared.chains(1);
  sampler.start(chains, Sampler::Start::kProportional);
  sampler.sweep(chains, mixing.sweeps());
  const int looks = affordable(1e8, sampler.sweep_cost(), 32, 4000);
  Survey survey(prepared, chains, looks);

  SampledBeliefs beliefs;
  const double draws = kBlockRows * (mixing.mixed ? 1.0 + looks / (2.0 * mixing.lag) : 1);
  // Without jumps a mode keeps the whole number of chains that it was given.
  const bool has_fixed_shares = std::ranges::count(sampler.groups(), 0, &ModalGroup::steps) > 0;
  beliefs.std_error =
      std::hypot(0.5 / std::sqrt(draws), sampler.share_error(), has_fixed_shares ? 0.5 / kBlockRows : 0);
  beliefs.reliable = !has_impossible_chains(model, chains) && mixing.mixed;
  if (beliefs.reliable) beliefs.log_z = anneal_for_log_z(prepared, chains, survey);
  beliefs.marginals = std::move(survey.marginals);
  return beliefs;
}

// The best state may lie in a light mode, which cooling from a high temperature would pass by.
std::vector<Level> anneal_to_a_mode(ModelSampler& prepared) {
  GibbsChains chains = prepared.chains(2);
  chains.randomise();
  auto best = cool(prepared, chains, 0.1);
  const auto groups = prepared.sampler.groups();
  if (groups.empty()) return best.second;
  for (const ModalGroup& group : groups)
    draw_from_centres(group.centres, even_tags(group.centres.count, kBlockRows), chains);
  return std::max(best, cool(prepared, chains, 1)).second;
}

}  // namespace hopfit
