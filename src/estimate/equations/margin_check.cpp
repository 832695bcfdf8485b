#include "estimate/equations/margin_check.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "data/margins.hpp"
#include "estimate/equations/mode_balance.hpp"
#include "estimate/equations/starting_rows.hpp"
#include "inference/exact_inference.hpp"
#include "inference/impossible.hpp"
#include "inference/random.hpp"
#include "inference/sampling/sampler.hpp"
#include "machine/parallel_for.hpp"

namespace hopfit {
namespace {

std::vector<double> margin_counts(const Columns& columns, const Weighting& weighting) {
  return observed_margin({&columns[0], columns.size()}, weighting);
}

std::optional<MarginCheck> exact_margins(const Distribution& model, double max_cells) {
  constexpr std::size_t kMostVariables = 5000;  // beyond, even looking for a tree takes long
  if (model.variables.size() > kMostVariables) return std::nullopt;
  const Factors factors = to_factors(model);
  const ExactInference exact(factors, max_cells);
  if (!exact.fits()) return std::nullopt;
  const Beliefs beliefs = exact.beliefs();
  MarginCheck check;
  const auto add = [&](std::span<const VariableId> variables, std::span<const double> cells) {
    check.margins.push_back({{variables.begin(), variables.end()}, {cells.begin(), cells.end()}});
  };
  for (VariableId v = 0; v < model.variables.size(); ++v) {
    if (model.terms.levels(v) > 1) add({&v, 1}, beliefs.of_variables[v]);
  }
  for (std::size_t f = 0; f < factors.scopes.size(); ++f) {
    if (factors.scopes[f].size() > 1) add(factors.scopes[f], beliefs.of_factors[f]);
  }
  return check;
}

// Enough of the variables and of the generators to fill a plot.
MarginCheck empty_margins(const TermSet& terms) {
  constexpr double kMostCells = 200'000;
  constexpr double kMostMargins = 4000;
  double cells = 0;
  for (TermId t = 0; t < terms.size(); ++t)
    cells += terms.is_generator(t) ? static_cast<double>(terms.cell_count(t)) : 0;
  const auto variables = static_cast<double>(terms.variable_count());
  const double main_share = kMostMargins / 2 / variables;
  const double generator_share = std::min(kMostCells / cells, main_share);
  MarginCheck check{.margins = {}, .partial = generator_share < 1};
  for (TermId t = 0; t < terms.size(); ++t) {
    const double share = terms[t].size() == 1 ? main_share : terms.is_generator(t) ? generator_share : 0;
    if (random_uniform(0, t) < share)
      check.margins.push_back({{terms[t].begin(), terms[t].end()}, std::vector<double>(terms.cell_count(t))});
  }
  return check;
}

// The free values start at the data's, or at the baseline where those are missing.
std::vector<Columns> sampled_states(const Distribution& model, const Dataset& data,
                                    const Weighting& weighting, std::uint64_t seed) {
  constexpr double kAffordableCost = 5e5;  // of the chains' sweep
  const FullConditionals conditionals(model.terms, model.parameters);
  const double affordable = kAffordableCost / 8 / conditionals.sweep_cost();
  const std::size_t rows = affordable < 1 ? GibbsChains::kNarrow : kBlockRows;
  std::vector<GibbsChains> blocks;
  while (blocks.empty() || static_cast<double>(blocks.size()) < std::min(8 * affordable, 8.0)) {
    const std::uint64_t own = random_bits(seed, blocks.size());
    blocks.emplace_back(conditionals, own, 0, rows).load(starting_rows(data, weighting, rows, own));
  }
  const Sampler sampler(model.terms, model.parameters, blocks[0], Effort::brisk(conditionals, 100), rows);
  std::vector<Columns> states(blocks.size());
  parallel_for(blocks.size(), [&](std::size_t b) {
    share_among_modes(sampler, blocks[b]);
    sampler.sweep(blocks[b], sampler.is_slow() ? 100 : sampler.pilot_sweeps());
    states[b] = blocks[b].columns();
  });
  return states;
}

MarginCheck simulated_margins(const Distribution& model, const Dataset& data, const Weighting& weighting,
                              std::uint64_t seed) {
  const std::vector<Columns> states = sampled_states(model, data, weighting, seed);
  const Weighting equal(states[0].rows(), {});
  MarginCheck check = empty_margins(model.terms);
  check.chains = states.size() * states[0].rows();
  for (MarginPair& margin : check.margins) {
    for (const Columns& block : states) {
      const std::vector<double> counts = margin_counts(block.select(margin.variables), equal);
      for (std::size_t c = 0; c < counts.size(); ++c)
        margin.fitted[c] += counts[c] / static_cast<double>(check.chains);
    }
  }
  return check;
}

}  // namespace

double MarginCheck::deviation(const MarginPair& margin, std::size_t cell) const {
  // The arcsine makes a share's variance 1 / (4 n), even near 0 and 1.
  const auto angle = [](double share) { return std::asin(std::sqrt(std::min(share, 1.0))); };
  const double variance = (1 / margin.rows + (chains > 0 ? 1 / static_cast<double>(chains) : 0)) / 4;
  return (angle(margin.observed[cell]) - angle(margin.fitted[cell])) / std::sqrt(variance);
}

MarginCheck check_margins(const Distribution& model, const Dataset& data, const Weighting& weighting,
                          double max_cells, std::uint64_t seed) {
  std::optional<MarginCheck> check = exact_margins(model, max_cells);
  if (!check && !model.impossible.empty())
    check = simulated_margins(without_impossible_cells(model), data, weighting, seed);
  if (!check) check = simulated_margins(model, data, weighting, seed);
  for (MarginPair& margin : check->margins) {
    margin.observed = margin_counts(data.source->load(margin.variables), weighting);
    margin.rows = std::accumulate(margin.observed.begin(), margin.observed.end(), 0.0);
    for (double& cell : margin.observed) cell /= margin.rows;
  }
  std::erase_if(check->margins, [](const MarginPair& margin) { return margin.rows <= 0; });
  return std::move(*check);
}

}  // namespace hopfit
