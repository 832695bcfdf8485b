#include "dense/potts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "dense/pairwise.hpp"
#include "machine/memory.hpp"

namespace hopfit {
namespace {

PairwiseProblem problem_of(const LetterMatrix& sequences, std::span<const double> weights) {
  PairwiseProblem problem{{}, Columns(sequences.rows()), weights};
  PairwiseDesign& design = problem.design;
  design.rows = sequences.rows();
  design.total_weight = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<Level> values(design.rows);
  for (std::size_t site = 0; site < sequences.sites; ++site) {
    std::vector<double> shares(LetterMatrix::kGap + 1);
    for (std::size_t row = 0; row < design.rows; ++row) {
      const std::uint8_t letter = sequences.letters[row * sequences.sites + site];
      values[row] = letter == LetterMatrix::kGap ? kMissingLevel : letter;
      shares[letter] += weights[row];
    }
    shares.resize(sequences.levels);
    for (double& share : shares) share /= design.total_weight;
    design.frequencies.push_back(shares);
    problem.columns.add(sequences.levels, values);
    design.has_missing.push_back(problem.columns[site].has_missing);
  }
  return problem;
}

}  // namespace

PottsFit fit_potts(const LetterMatrix& sequences, std::span<const double> weights,
                   const PottsOptions& options) {
  constexpr double kDefaultTolerance = 1e-5;
  constexpr int kMostSteps = 1000;
  PairwiseProblem problem = problem_of(sequences, weights);
  problem.design.penalty = {2 * options.field_ridge, 2 * options.coupling_ridge};
  const PairwiseStop stop{.share_left = options.tolerance > 0 ? options.tolerance : kDefaultTolerance,
                          .max_steps = options.max_iterations > 0 ? options.max_iterations : kMostSteps};
  PottsModel model{sequences.sites, sequences.levels, {}, {}};
  const PairwiseFit fit = fit_pairwise<float>(problem, stop, [&](std::size_t i, std::size_t j, auto table) {
    model.couplings.resize(model.pair_count() * model.table_size());  // once the solver has freed as much
    std::ranges::copy(table, model.table(i, j).begin());
  });
  model.fields.assign(fit.fields.items().begin(), fit.fields.items().end());
  return {std::move(model), fit.objective, fit.steps, fit.converged};
}

}  // namespace hopfit
