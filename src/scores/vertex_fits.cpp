#include "scores/vertex_fits.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "estimate/whole/submodel.hpp"
#include "machine/control.hpp"
#include "machine/parallel_for.hpp"
#include "scores/coefficient_solve.hpp"
#include "scores/conditionals.hpp"
#include "scores/covariances.hpp"
#include "scores/region_coefficients.hpp"

namespace hopfit {
namespace {

double observations_in(const Conditional& conditional, const Weighting& weighting, std::size_t rows) {
  const double* const counts = weighting.counts_from(0);
  double sum = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    if (conditional.likelihood.uses(row) && has_row(weighting.used.data(), row))
      sum += counts == nullptr ? 1 : counts[row];
  }
  return sum;
}

class VertexFits {
 public:
  VertexFits(const WholeProblem& problem, const ScoreBasis& basis, const Columns& columns,
             const Weighting& weighting, std::span<const Region> regions)
      : problem_(problem),
        columns_(columns),
        regions_(regions),
        basis_(basis),
        weighting_(weighting),
        rows_(columns, weighting),
        conditionals_(conditionals_of(basis, rows_)),
        fits_(conditionals_.size()),
        shares_(fits_.size()) {}

  ScoredFit fit() {
    Estimates merged{std::vector<double>(basis_.size()),
                     {},
                     std::vector(basis_.size(), Status::kUnconverged),
                     std::vector<RegionOutcome>(basis_.terms.variable_count())};
    Stage stage("fit", fits_.size());
    parallel_for(fits_.size(), [&](std::size_t c) {
      merged.regions[conditionals_[c].vertex] = regions_.empty() ? fit_one(c) : fit_region(c);
      stage.advance();
    });
    merge(merged);
    for (std::size_t c = 0; c < fits_.size(); ++c) follow_slopes(c, merged.parameters);
    const Covariances errors = regions_.empty() ? covariances() : covariances_of_regions();
    for (std::size_t c = 0; c < fits_.size(); ++c) {
      const VariableId v = conditionals_[c].vertex;
      merged.regions[v].growth =
          growth_of(basis_, errors, v, fits_[c].inverse_information.diagonal(), weighting_);
    }
    return complete_estimates(basis_, std::move(merged), errors);
  }

 private:
  RegionOutcome fit_one(std::size_t c) {
    auto& [v, coefficients, likelihood] = conditionals_[c];
    const double observations = observations_in(conditionals_[c], weighting_, rows_.size());
    MainEffects mains(coefficients.size());
    mains.add(0, likelihood.level_counts());
    CoefficientPrior prior(basis_, coefficients, problem_.options);
    const CoefficientFit& fit = fits_[c] = solve_coefficients(
        likelihood, mains, prior,
        {problem_.options, is_thin_vertex(problem_, basis_, v, observations), false, likelihood.total()});
    return {.interior = 1,
            .buffer = static_cast<std::uint32_t>(problem_.graph.degree(v)),
            .observations = observations,
            .iterations = static_cast<std::uint32_t>(fit.steps),
            .status = std::ranges::max(fit.statuses),
            .prior = fit.prior};
  }

  RegionOutcome fit_region(std::size_t c) {
    const Region& region = regions_[c];
    RegionOutcome outcome{.interior = static_cast<std::uint32_t>(region.interior.size()),
                          .buffer = static_cast<std::uint32_t>(region.buffer.size()),
                          .shrunk = region.shrunk};
    fits_[c] = fit_region_coefficients(basis_, region, columns_, weighting_, problem_.options,
                                       conditionals_[c].coefficients, outcome.observations);
    outcome.iterations = static_cast<std::uint32_t>(fits_[c].steps);
    outcome.status = std::ranges::max(fits_[c].statuses);
    outcome.prior = fits_[c].prior;
    return outcome;
  }

  Covariances covariances_of_regions() const {
    Covariances result;
    result.sets.resize(basis_.terms.variable_count());
    result.blocks.resize(result.sets.size());
    for (std::size_t c = 0; c < fits_.size(); ++c) {
      const auto& [v, coefficients, likelihood] = conditionals_[c];
      std::vector<std::size_t> order(coefficients.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::sort(order, {}, [&](std::size_t i) { return conditionals_[c].coefficients[i]; });
      std::ranges::sort(result.sets[v] = coefficients);
      result.blocks[v].setConstant(std::ssize(order), std::ssize(order), NAN);
      if (fits_[c].inverse_information.size() > 0)
        result.blocks[v] = fits_[c].inverse_information(order, order);
    }
    return result;
  }

  // Calls visit(conditional, place in it, coefficient).
  template <class Visit>
  void for_each_estimate(const Visit& visit) const {
    for (std::size_t c = 0; c < fits_.size(); ++c) {
      for (Eigen::Index i = 0; i < std::ssize(fits_[c].values); ++i)
        visit(c, i, conditionals_[c].coefficients[i]);
    }
  }

  // As in a merge of regions, only those with the best status have a say.
  void merge(Estimates& merged) {
    for_each_estimate([&](std::size_t c, Eigen::Index i, std::size_t j) {
      merged.statuses[j] = std::min(merged.statuses[j], fits_[c].statuses[i]);
    });
    std::vector<double> totals(basis_.size());
    for_each_estimate([&](std::size_t c, Eigen::Index i, std::size_t j) {
      const Eigen::MatrixXd& inverse = fits_[c].inverse_information;
      const double precision = inverse.size() == 0 ? 1 : 1 / inverse(i, i);
      totals[j] += shares_[c].emplace_back(fits_[c].statuses[i] == merged.statuses[j] ? precision : 0);
    });
    for_each_estimate([&](std::size_t c, Eigen::Index i, std::size_t j) {
      merged.parameters[j] += (shares_[c][i] /= totals[j]) * fits_[c].values[i];
    });
  }

  // At a covariate's far value the least change of a slope would give one level all of the probability. So
  // the main effects of covariates and their neighbours follow the merged slopes, by their regression on the
  // fit's own.
  void follow_slopes(std::size_t c, std::vector<double>& merged) const {
    const auto& [v, coefficients, likelihood] = conditionals_[c];
    const Eigen::MatrixXd& covariance = fits_[c].inverse_information;
    const auto is_numeric = [&](VariableId w) { return basis_.reach(w) > 0; };
    if (covariance.size() == 0 ||
        !(is_numeric(v) || std::ranges::any_of(basis_.graph.neighbours(v), is_numeric)))
      return;
    const Eigen::Index mains = basis_.terms.levels(v) - 1;
    const Eigen::Index slopes = covariance.rows() - mains;
    Eigen::VectorXd moves(slopes);
    for (Eigen::Index i = 0; i < slopes; ++i)
      moves[i] = merged[coefficients[mains + i]] - fits_[c].values[mains + i];
    const Eigen::VectorXd pulls = covariance.bottomRightCorner(slopes, slopes).ldlt().solve(moves);
    for (Eigen::Index l = 0; l < mains; ++l)
      merged[coefficients[l]] += covariance.row(l).tail(slopes).dot(pulls);
  }

  Eigen::MatrixXd influences(std::size_t first, std::size_t count) const {
    std::vector<Eigen::MatrixXd> own(fits_.size());
    parallel_for(fits_.size(), [&](std::size_t c) {
      if (fits_[c].inverse_information.size() > 0)
        own[c].noalias() = conditionals_[c].likelihood.row_scores(fits_[c].values, first, count) *
                           fits_[c].inverse_information;
    });
    Eigen::MatrixXd sum = Eigen::MatrixXd::Zero(static_cast<Eigen::Index>(count), std::ssize(basis_));
    for_each_estimate([&](std::size_t c, Eigen::Index i, std::size_t j) {
      if (shares_[c][i] > 0)
        sum.col(static_cast<Eigen::Index>(j)) +=
            shares_[c][i] *
            (own[c].size() > 0 ? own[c].col(i).eval() : Eigen::VectorXd::Constant(sum.rows(), NAN));
    });
    return sum;
  }

  // The prior's part of the sandwich, H^-1 P H^-1, is the same error at both ends of an edge.
  Covariances covariances() const {
    Covariances result{std::vector<std::vector<std::size_t>>(basis_.terms.variable_count()), {}};
    for (const Conditional& conditional : conditionals_)
      std::ranges::sort(result.sets[conditional.vertex] = conditional.coefficients);
    fill_sandwich([&](std::size_t first, std::size_t count) { return influences(first, count); },
                  rows_.size(), basis_.size(), weighting_, result);
    std::vector<double> from_prior(basis_.size());
    for_each_estimate([&](std::size_t c, Eigen::Index i, std::size_t j) {
      if (fits_[c].inverse_information.size() > 0)
        from_prior[j] +=
            shares_[c][i] * fits_[c].inverse_information.col(i).cwiseAbs2().dot(fits_[c].prior_curvature);
    });
    for (std::size_t s = 0; s < result.sets.size(); ++s) {
      for (Eigen::Index i = 0; i < std::ssize(result.sets[s]); ++i)
        result.blocks[s](i, i) += from_prior[result.sets[s][i]];
    }
    return result;
  }

  const WholeProblem& problem_;
  const Columns& columns_;
  std::span<const Region> regions_;
  const ScoreBasis& basis_;
  const Weighting& weighting_;
  UnpackedRows rows_;
  std::vector<Conditional> conditionals_;
  std::vector<CoefficientFit> fits_;
  std::vector<std::vector<double>> shares_;  // of each fit's estimates in the merged ones
};

}  // namespace

ScoredFit fit_vertices(const WholeProblem& problem, const ScoreBasis& basis, const Columns& columns,
                       const Weighting& weighting, std::span<const Region> regions) {
  ScoredFit fit = VertexFits(problem, basis, columns, weighting, regions).fit();
  if (regions.empty() || !weighting.needs_sandwich()) return fit;
  const Estimates alone = VertexFits(problem, basis, columns, weighting, {}).fit().all;
  fit.all.std_errors = alone.std_errors;
  for (std::size_t v = 0; v < alone.regions.size(); ++v) fit.all.regions[v].growth = alone.regions[v].growth;
  return fit;
}

ScoredFit fit_scores_by_vertex(const WholeProblem& problem, const ScoreBasis& basis,
                               std::span<const Region> regions) {
  return fit_vertices(problem, basis, problem.columns, problem.weighting, regions);
}

}  // namespace hopfit
