#include "scores/covariances.hpp"

#include <algorithm>
#include <cmath>

#include "estimate/sandwich.hpp"
#include "machine/parallel_for.hpp"

namespace hopfit {
namespace {

void add_squares(const Eigen::MatrixXd& influences, Covariances& covariances) {
  parallel_for(covariances.sets.size(), [&](std::size_t s) {
    const Eigen::MatrixXd own = influences(Eigen::all, covariances.sets[s]);
    covariances.blocks[s].noalias() += own.transpose() * own;
  });
}

double variance_of(std::span<const LinearMap::Entry> row, std::span<const std::size_t> set,
                   const Eigen::MatrixXd& block) {
  std::vector<Eigen::Index> places;
  for (const LinearMap::Entry& entry : row)
    places.push_back(std::ranges::lower_bound(set, entry.column) - set.begin());
  double sum = 0;
  for (std::size_t i = 0; i < row.size(); ++i) {
    for (std::size_t j = 0; j < row.size(); ++j)
      sum += row[i].value * row[j].value * block(places[j], places[i]);
  }
  return sum;
}

}  // namespace

void fill_sandwich(const Influences& influences, std::size_t rows, std::size_t coefficients,
                   const Weighting& weighting, Covariances& covariances) {
  constexpr std::size_t kMostCells = 4'000'000;
  const std::size_t block = std::clamp<std::size_t>(kMostCells / coefficients, 8, 512);
  const auto at = [](const std::vector<double>& values, std::size_t row) {
    return values.empty() ? 1 : values[row];
  };
  const std::vector<double>& squares = weighting.squares.empty() ? weighting.weights : weighting.squares;
  const ClusterDesign& design = weighting.design;
  covariances.blocks.clear();
  for (const auto& set : covariances.sets)
    covariances.blocks.emplace_back().setZero(std::ssize(set), std::ssize(set));
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(static_cast<Eigen::Index>(coefficients),
                                               static_cast<Eigen::Index>(design.size()));
  for (std::size_t first = 0; first < rows; first += block) {
    Eigen::MatrixXd some = influences(first, std::min(block, rows - first));
    if (design.empty()) {
      Eigen::VectorXd roots(some.rows());
      for (Eigen::Index i = 0; i < some.rows(); ++i) roots[i] = std::sqrt(at(squares, first + i));
      some.array().colwise() *= roots.array();
      add_squares(some, covariances);
      continue;
    }
    for (Eigen::Index i = 0; i < some.rows(); ++i)
      sums.col(design.of_row[first + i]) += at(weighting.weights, first + i) * some.row(i).transpose();
  }
  if (design.empty()) return;
  design.standardise({sums.data(), static_cast<std::size_t>(sums.size())}, coefficients);
  for (std::size_t first = 0; first < design.size(); first += block) {
    const auto count = static_cast<Eigen::Index>(std::min(block, design.size() - first));
    add_squares(sums.middleCols(static_cast<Eigen::Index>(first), count).transpose(), covariances);
  }
}

std::uint8_t growth_of(const ScoreBasis& basis, const Covariances& covariances, std::size_t set,
                       const Eigen::VectorXd& ordinary, const Weighting& weighting) {
  if (weighting.design.empty() || ordinary.size() == 0) return 0;
  const auto coefficients = std::span(covariances.sets[set]).first(static_cast<std::size_t>(ordinary.size()));
  const auto is_main = [&](std::size_t coefficient) { return basis.feature(coefficient).empty(); };
  const bool has_only_mains = std::ranges::all_of(coefficients, is_main);
  std::vector<double> by_clusters;
  std::vector<double> if_independent;
  for (Eigen::Index j = 0; j < ordinary.size(); ++j) {
    if (!has_only_mains && is_main(coefficients[static_cast<std::size_t>(j)])) continue;
    by_clusters.push_back(covariances.blocks[set](j, j));
    if_independent.push_back(ordinary[j]);
  }
  return encode_growth(by_clusters, if_independent);
}

ScoredFit complete_estimates(const ScoreBasis& basis, Estimates coefficients,
                             const Covariances& covariances) {
  const TermSet& terms = basis.terms;
  ScoredFit fit{{{}, {}, {}, std::move(coefficients.regions)}};
  const auto add = [&](TermId t, std::span<const LinearMap::Entry> row) {
    const std::size_t s = covariances.sets.size() == 1 ? 0 : terms[t][0];
    const bool has_error = !covariances.blocks.empty() && !row.empty();
    fit.all.std_errors.push_back(
        has_error ? std::sqrt(variance_of(row, covariances.sets[s], covariances.blocks[s])) : NAN);
    Status& status = fit.all.statuses.emplace_back(Status::kOk);
    for (const LinearMap::Entry& entry : row) status = std::max(status, coefficients.statuses[entry.column]);
  };
  for (const bool is_raw : {false, true}) {
    for (TermId t = 0; t < terms.size(); ++t) {
      for (std::size_t j = basis.offset(t); j < basis.offset(t + 1); ++j) {
        const LinearMap::Entry itself{j, 1};
        add(t, is_raw && terms[t].size() > 1 ? basis.to_raw.rows[j] : std::span(&itself, 1));
      }
    }
  }
  for (TermId t = 0; t < terms.size(); ++t) {
    for (std::size_t j = terms.offset(t); j < terms.offset(t + 1); ++j) add(t, basis.to_parameters.rows[j]);
  }
  fit.move_to(basis, coefficients.parameters);
  return fit;
}

void ScoredFit::move_to(const ScoreBasis& basis, std::span<const double> coefficients) {
  std::vector<double> values(coefficients.begin(), coefficients.end());
  std::ranges::copy(basis.to_raw.times(coefficients), std::back_inserter(values));
  std::ranges::copy(basis.to_parameters.times(coefficients), std::back_inserter(values));
  all.parameters = std::move(values);
}

Estimates ScoredFit::part(const ScoreBasis& basis, Part which) const {
  const auto slice = [&](const auto& list) {
    const auto first = list.begin() + static_cast<std::ptrdiff_t>(which) * std::ssize(basis);
    return std::vector(first, which == Part::kParameters ? list.end() : first + std::ssize(basis));
  };
  return {slice(all.parameters), slice(all.std_errors), slice(all.statuses),
          all.regions,           all.em_rounds,         all.em_noise};
}

bool is_thin_vertex(const WholeProblem& problem, const ScoreBasis& basis, VariableId v, double observations) {
  const double enough = basis.is_selected && is_scored(problem.data.variables[v]) ? 100 : 10;
  // learn's resamples use the pseudo-likelihood, and must have the prior of the fit whose spread they
  // measure.
  const Method method = problem.options.method;
  const bool is_guarded = method == Method::kAuto || (basis.is_selected && method == Method::kPseudo);
  if (!is_guarded || problem.graph.degree(v) == 0) return false;
  const bool is_numeric = problem.data.variables[v].scale == Scale::kNumeric;
  std::size_t coefficients = 0;
  for (const TermId t : basis.terms.containing(v)) {
    if (!is_numeric || basis.terms[t].size() > 1) coefficients += basis.offset(t + 1) - basis.offset(t);
  }
  return observations < enough * static_cast<double>(coefficients);
}

}  // namespace hopfit
