#include <algorithm>
#include <cmath>

#include "machine/parallel_for.hpp"
#include "scores/coefficient_solve.hpp"
#include "scores/conditionals.hpp"
#include "scores/covariances.hpp"
#include "scores/scored_fit.hpp"

namespace hopfit {
namespace {

class SummedConditionals final : public Objective {
 public:
  SummedConditionals(std::vector<Conditional>& conditionals, std::size_t size)
      : conditionals_(conditionals), size_(size) {}

  void measure(Point& point, PaddedMatrix* information) override {
    std::vector<Point> points(conditionals_.size());
    std::vector<PaddedMatrix> parts(points.size());
    parallel_for(points.size(), [&](std::size_t c) {
      for (const std::size_t j : conditionals_[c].coefficients) points[c].x.push_back(point.x[j]);
      if (information != nullptr) parts[c].reset(points[c].x.size());
      conditionals_[c].likelihood.measure(points[c], information == nullptr ? nullptr : &parts[c]);
    });
    point.gradient.assign(size_, 0);
    point.value = point.noise = 0;
    for (std::size_t c = 0; c < points.size(); ++c) {
      const std::vector<std::size_t>& at = conditionals_[c].coefficients;
      point.value += points[c].value;
      point.noise += points[c].noise;
      for (std::size_t i = 0; i < at.size(); ++i) {
        point.gradient[at[i]] += points[c].gradient[i];
        for (std::size_t j = i; information != nullptr && j < at.size(); ++j)
          (*information)[std::min(at[i], at[j])][std::max(at[i], at[j])] += parts[c][i][j];
      }
    }
  }

  void precondition(std::span<double> vector, GaussianPrior* prior) override {
    const std::vector<double> gradient(vector.begin(), vector.end());
    for (Conditional& conditional : conditionals_) {
      std::vector<double> own;
      own.reserve(conditional.coefficients.size());
      for (const std::size_t j : conditional.coefficients) own.push_back(gradient[j]);
      conditional.likelihood.precondition(own, prior);
      for (std::size_t i = 0; i < own.size(); ++i) vector[conditional.coefficients[i]] = own[i];
    }
  }

  double information_cost() const override { return size_ <= kMaxInformationSize ? 10 : HUGE_VAL; }

 private:
  std::vector<Conditional>& conditionals_;
  std::size_t size_;
};

}  // namespace

ScoredFit fit_scores_jointly(const WholeProblem& problem, const ScoreBasis& basis) {
  const UnpackedRows rows(problem.columns, problem.weighting);
  std::vector<Conditional> conditionals = conditionals_of(basis, rows);
  MainEffects mains(basis.size());
  for (const Conditional& one : conditionals)
    mains.add(basis.main_effect(one.vertex), one.likelihood.level_counts());
  CoefficientPrior prior(basis, basis.all(), problem.options);
  SummedConditionals sum(conditionals, basis.size());
  CoefficientFit fit =
      solve_coefficients(sum, mains, prior, {problem.options, false, false, problem.weighting.total()});
  Estimates estimates{
      std::move(fit.values), {}, std::move(fit.statuses), std::vector<RegionOutcome>(problem.graph.size())};
  problem.record_outcome(fit.prior, fit.steps, estimates);
  return complete_estimates(basis, std::move(estimates), {});
}

}  // namespace hopfit
