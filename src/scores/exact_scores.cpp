#include <algorithm>
#include <cmath>

#include "estimate/whole/exact_fit.hpp"
#include "estimate/whole/piece_likelihood.hpp"
#include "estimate/whole/submodel.hpp"
#include "inference/elimination.hpp"
#include "inference/missing/missing_draws.hpp"
#include "inference/random.hpp"
#include "scores/coefficient_solve.hpp"
#include "scores/covariances.hpp"
#include "scores/mapped_objective.hpp"

namespace hopfit {
namespace {

class ExactScores {
 public:
  ExactScores(const WholeProblem& problem, const ScoreBasis& basis)
      : problem_(problem),
        basis_(basis),
        all_(basis.all()),
        mains_(basis.size()),
        scales_(basis.size(), 1 / total_) {
    for (const VariableId v : varying_) {
      const std::vector<double> counts = observed_margin(problem.columns_of({&v, 1}), problem.weighting);
      mains_.add(basis.main_effect(v), counts);
      for (std::size_t l = 1; l < counts.size(); ++l)
        scales_[basis.main_effect(v) + l - 1] = 1 / (counts[l] + 1);
      if (std::ranges::min(counts) == 0) unseen_.push_back(empty_cells({&v, 1}, counts));
      is_thin_ |= is_thin_vertex(problem, basis, v, problem.weighting.observations);
    }
  }

  ScoredFit fit() {
    EstimatorOptions summing = problem_.options;
    summing.missing = Missing::kEm;
    const Submodel piece(basis_.terms, varying_, varying_);
    const RegionPlan plan(piece.shape);
    const PieceProblem whole{plan,
                             piece.shape,
                             {},
                             problem_.columns_of(varying_),
                             problem_.weighting,
                             problem_.lent().degrees_of(varying_),
                             summing};
    RegionLikelihood complete;
    PieceLikelihood likelihood(whole, complete);
    LinearMap map{{}, basis_.size()};
    for (const std::size_t j : piece.parameters(basis_.terms, plan))
      map.rows.push_back(basis_.to_parameters.rows[j]);
    MappedObjective objective(likelihood, map, scales_);
    CoefficientPrior prior(basis_, all_, problem_.options);
    const CoefficientFit found =
        solve_coefficients(objective, mains_, prior, {problem_.options, is_thin_, !is_thin_, total_});
    Estimates estimates{found.values, {}, found.statuses, std::vector<RegionOutcome>(problem_.graph.size())};
    problem_.record_outcome(found.prior, found.steps, estimates);
    const Covariances errors = covariances(found);
    if (!errors.blocks.empty())
      estimates.regions[varying_[0]].growth =
          growth_of(basis_, errors, 0, found.inverse_information.diagonal(), problem_.weighting);
    ScoredFit result = complete_estimates(basis_, std::move(estimates), errors);
    if (!is_thin_ && found.inverse_information.size() > 0) result.supremum = supremum_of(found, objective);
    return result;
  }

 private:
  Supremum supremum_of(const CoefficientFit& found, Objective& objective) const {
    const bool is_limit = problem_.options.ridge == 0 && !found.has_maximum;
    Point point{is_limit && !found.supremum.empty() ? found.supremum : found.values, {}};
    objective.evaluate(point);
    double unseen = 0;
    for (const ImpossibleCells& levels : unseen_) unseen += static_cast<double>(levels.cells.size());
    Supremum supremum;
    supremum.is_attained = found.has_maximum && unseen == 0;
    supremum.is_in_doubt = found.prior == PriorUse::kPrecaution;
    supremum.log_likelihood = is_limit && found.supremum.empty() ? NAN : point.value + kUnseenCount * unseen;
    supremum.free_parameters = static_cast<double>(basis_.size());
    supremum.rank = found.has_maximum ? supremum.free_parameters - unseen : NAN;
    supremum.parameters = basis_.to_parameters.times(point.x);
    supremum.empty = unseen_;
    return supremum;
  }

  // A row's score is the mean of its features over its missing values, which some completions stand in for.
  std::vector<UnpackedRows> completions(std::span<const double> coefficients) const {
    constexpr int kCompletions = 40;
    constexpr int kSweeps = 5;
    if (problem_.summary.most_missing == 0) return {{problem_.columns, problem_.weighting}};
    const std::vector<double> parameters = basis_.to_parameters.times(coefficients);
    MissingDraws draws(basis_.terms, problem_.columns);
    draws.next(parameters, kSweeps, problem_.options.seed);
    std::vector<UnpackedRows> rows;
    rows.reserve(kCompletions);
    for (int c = 0; c < kCompletions; ++c)
      rows.emplace_back(draws.next(parameters, kSweeps, random_bits(problem_.options.seed, c)),
                        problem_.weighting);
    return rows;
  }

  Covariances covariances(const CoefficientFit& found) const {
    const Eigen::MatrixXd& inverse = found.inverse_information;
    if (inverse.size() == 0) return {};
    Covariances result{{all_}, {inverse}};
    if (!problem_.weighting.needs_sandwich()) return result;
    const std::vector<UnpackedRows> rows = completions(found.values);
    const auto features = [&](std::size_t first, std::size_t count) {
      Eigen::MatrixXd one(count, basis_.size());
      Eigen::MatrixXd mean = Eigen::MatrixXd::Zero(one.rows(), one.cols());
      for (const UnpackedRows& completed : rows) {
        basis_.evaluate(completed, first, count, one.data());
        mean += one / static_cast<double>(rows.size());
      }
      return mean;
    };
    constexpr std::size_t kRowsAtOnce = 256;
    const std::size_t count = problem_.data.rows;
    Eigen::VectorXd centre = Eigen::VectorXd::Zero(inverse.rows());
    for (std::size_t first = 0; first < count; first += kRowsAtOnce) {
      const Eigen::MatrixXd some = features(first, std::min(kRowsAtOnce, count - first));
      const Eigen::VectorXd weights =
          Eigen::Map<const Eigen::VectorXd>(&rows[0].weights[first], some.rows()) / total_;
      centre.noalias() += some.transpose() * weights;
    }
    const auto influences = [&](std::size_t first, std::size_t some) -> Eigen::MatrixXd {
      const Eigen::MatrixXd scores = features(first, some).rowwise() - centre.transpose();
      return scores * inverse;
    };
    fill_sandwich(influences, count, basis_.size(), problem_.weighting, result);
    const Eigen::MatrixXd pulled = found.prior_curvature.asDiagonal() * inverse;
    result.blocks[0].noalias() += inverse * pulled;
    return result;
  }

  const WholeProblem& problem_;
  const ScoreBasis& basis_;
  const std::vector<VariableId> varying_ = varying_variables(basis_.terms);
  const double total_ = problem_.weighting.total();
  std::vector<std::size_t> all_;
  MainEffects mains_;
  std::vector<double> scales_;
  std::vector<ImpossibleCells> unseen_;
  bool is_thin_ = false;
};

}  // namespace

double scored_exact_operations(const WholeProblem& problem, const ScoreBasis& basis) {
  if (basis.size() > kMaxInformationSize) return HUGE_VAL;
  const double limit = most_exact_cells(problem.options);
  const Elimination elimination = eliminate(basis.terms.levels(), joint_scopes(basis.terms, {}), limit);
  if (!elimination.complete || elimination.cells > limit) return HUGE_VAL;
  const auto parameters = static_cast<double>(basis.terms.parameter_count());
  const auto coefficients = static_cast<double>(basis.size());
  const double informations =
      parameters > kMaxInformationSize
          ? 1000 * coefficients * (elimination.cells + 10 * parameters)
          : (4000 + 50 * parameters) * elimination.cells + 1000 * parameters * parameters;
  return (informations + 5 * std::pow(coefficients, 3)) * (problem.summary.most_missing > 0 ? 4 : 1);
}

ScoredFit fit_scores_exactly(const WholeProblem& problem, const ScoreBasis& basis) {
  return ExactScores(problem, basis).fit();
}

}  // namespace hopfit
