#include "dense/potts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "dense/pairwise.hpp"
#include "dense/parameter_kernels.hpp"
#include "machine/memory.hpp"
#include "model/runner.hpp"

namespace hopfit {
namespace {

PairwiseProblem problem_of(const LetterMatrix& sequences, std::span<const double> weights) {
  PairwiseProblem problem{{}, columns_of(sequences), weights};
  PairwiseDesign& design = problem.design;
  design.rows = sequences.rows();
  design.total_weight = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (std::size_t site = 0; site < sequences.sites; ++site) {
    std::vector<double> shares(LetterMatrix::kGap + 1);
    for (std::size_t row = 0; row < design.rows; ++row) shares[sequences.row(row)[site]] += weights[row];
    shares.resize(sequences.levels);
    for (double& share : shares) share /= design.total_weight;
    design.frequencies.push_back(shares);
    design.has_missing.push_back(problem.columns[site].has_missing);
  }
  return problem;
}

}  // namespace

Columns columns_of(const LetterMatrix& sequences) {
  Columns columns(sequences.rows());
  std::vector<Level> levels(sequences.rows());
  for (std::size_t site = 0; site < sequences.sites; ++site) {
    for (std::size_t row = 0; row < levels.size(); ++row) {
      const std::uint8_t letter = sequences.row(row)[site];
      levels[row] = letter == LetterMatrix::kGap ? kMissingLevel : letter;
    }
    columns.add(sequences.levels, levels);
  }
  return columns;
}

void check_potts_memory(const LetterMatrix& sequences) {
  constexpr double kBytesALetter = 6;  // its bits, its symbol, and an index each way
  constexpr double kBytesACoupling = ParameterBlock<float>::kBytesEach + 2 * sizeof(float);
  const auto features = static_cast<double>(sequences.sites * sequences.levels);
  const double couplings = features * features / 2;
  const double needed =
      kBytesACoupling * couplings + kBytesALetter * static_cast<double>(sequences.letters.size());
  const Runner* const runner = Runner::current();
  const bool is_shared = runner != nullptr && runner->has_workers();
  const double here = is_shared ? sizeof(float) * couplings : needed;
  if (const double available = memory_available(); here > available) {
    throw InputError(
        fmt::format("a model of {} sites needs {} of memory, and {} is free; fit fewer sites, or share them "
                    "among the ranks of several hosts",
                    sequences.sites, format_bytes(here), format_bytes(available)));
  }
}

PottsFit fit_potts(const LetterMatrix& sequences, std::span<const double> weights,
                   const PottsOptions& options) {
  constexpr double kDefaultTolerance = 2e-4;
  constexpr int kMostSteps = 1000;
  check_potts_memory(sequences);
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
