#include "estimate/solve.hpp"

#include <gtest/gtest.h>

#include <functional>

namespace hopfit {
namespace {

// Independent binary variables with these counts of ones, each among ten rows.
class Coins final : public Objective {
 public:
  Coins(std::vector<double> ones, double cost) : ones_(std::move(ones)), cost_(cost) {}

  void measure(Point& point, PaddedMatrix* information) override {
    point = {point.x, point.x, 0, 1e-13};
    for (std::size_t j = 0; j < ones_.size(); ++j) {
      const double p = 1 / (1 + std::exp(-point.x[j]));
      point.value += ones_[j] * point.x[j] - 10 * std::log1p(std::exp(point.x[j]));
      point.gradient[j] = ones_[j] - 10 * p;
      if (information != nullptr) (*information)[j][j] = 10 * p * (1 - p);
    }
  }
  void precondition(std::span<double> /*vector*/, GaussianPrior* /*prior*/) override {}
  double information_cost() const override { return cost_; }

 private:
  std::vector<double> ones_;
  double cost_;
};

// It gives no hint of its empty cells.
struct ThreeCoins final : Likelihood {
  using Likelihood::Likelihood;
  const TermSet& terms() const override { return main_effects; }
  double total() const override { return 10; }
  bool mark_empty_margins(std::vector<bool>& /*undetermined*/) override { return false; }
  bool start(Objective& climbed, GaussianPrior* /*prior*/, Maximiser& /*maximiser*/, Point& point) override {
    point.x.assign(3, 0);
    climbed.evaluate(point);
    return false;
  }
  TermSet main_effects = TermSet::generated_by({2, 2, 2}, {{0}, {1}, {2}});
};

Solution solve_coins(
    Coins coins, const std::function<void(SolvePolicy&)>& amend = [](SolvePolicy&) {}) {
  ThreeCoins likelihood(coins);
  const Frequencies uniform = uniform_frequencies(likelihood.terms());
  GaussianPrior prior;
  prior.assign(likelihood.terms(), uniform, 0, 0, std::vector<std::uint32_t>(3));
  SolvePolicy policy{.prior = prior, .variances = 3};
  amend(policy);
  Solution solution;
  solve(likelihood, policy, solution);
  return solution;
}

TEST(Solve, AFiniteMaximumIsLeftAlone) {
  const Solution solution = solve_coins({{2, 5, 9}, 1});
  EXPECT_EQ(solution.verdict, Verdict::kFinite);
  EXPECT_EQ(solution.prior, PriorUse::kNone);
  EXPECT_NEAR(solution.point.x[2], std::log(9), 1e-9);
  EXPECT_NEAR(solution.variances[0], 1.0 / 2 + 1.0 / 8, 1e-6);
}

TEST(Solve, AtTheBoundaryThePriorActsOnAllOrOnlyOnTheUndetermined) {
  for (const bool limits : {false, true}) {
    const Solution solution = solve_coins(
        {{2, 0, 9}, 1}, [&](SolvePolicy& policy) { policy.wants_supremum = policy.keeps_limits = limits; });
    EXPECT_EQ(solution.verdict, Verdict::kBoundary);
    EXPECT_EQ(solution.undetermined, std::vector({false, true, false}));
    EXPECT_EQ(std::abs(solution.point.x[2] - std::log(9)) < 1e-6, limits);
    // Here q is x^2 / 4, and the penalty 8 log(1 + q / 16).
    const double x = solution.point.x[1];
    EXPECT_NEAR(-10 / (1 + std::exp(-x)), 16 * x / (64 + x * x), 1e-6);
  }
}

TEST(Solve, WithoutAnInformationMatrixThereIsNoVerdict) {
  for (const double ones : {0, 4}) {
    const Solution solution = solve_coins({{2, ones, 9}, HUGE_VAL});
    EXPECT_EQ(solution.verdict, Verdict::kNotExamined);
    EXPECT_EQ(solution.prior, ones == 0 ? PriorUse::kPrecaution : PriorUse::kNone);
    EXPECT_EQ(solution.status(1), Status::kTooLarge);
  }
}

TEST(Solve, AnImposedPrecautionIsNamedByTheVerdict) {
  const auto impose = [](SolvePolicy& policy) { policy.imposed = PriorUse::kPrecaution; };
  const Solution finite = solve_coins({{2, 5, 9}, 1}, impose);
  EXPECT_EQ(finite.prior, PriorUse::kPrecaution);
  EXPECT_LT(finite.point.x[2], std::log(9) - 0.1);
  EXPECT_EQ(solve_coins({{2, 0, 9}, 1}, impose).prior, PriorUse::kBoundary);
}

TEST(Solve, AHeldParameterStaysAndIsNoBoundary) {
  const std::size_t held = 1;
  const Solution solution = solve_coins({{2, 0, 9}, 1}, [&](SolvePolicy& policy) {
    policy.held = {&held, 1};
  });
  EXPECT_EQ(solution.verdict, Verdict::kFinite);
  EXPECT_EQ(solution.point.x[held], 0);
}

TEST(Maximiser, ACopyMadeAtAnyStepEndsAtTheSamePoint) {
  for (const double cost : {1.0, 30.0, HUGE_VAL}) {
    Coins coins({0.1, 5, 9}, cost);
    Point point{{3, -2, 0}, {}};
    coins.evaluate(point);
    Maximiser maximiser;
    maximiser.begin(coins, 20);
    std::vector<std::pair<Maximiser, Point>> copies{{maximiser, point}};
    while (maximiser.step(coins, point) == Maximiser::Progress::kClimbing)
      copies.emplace_back(maximiser, point);
    EXPECT_NEAR(point.x[0], -std::log(99), 1e-8);
    EXPECT_GT(copies.size(), 4);
    for (auto& [copy, at] : copies) {
      while (copy.step(coins, at) == Maximiser::Progress::kClimbing) {
      }
      EXPECT_EQ(at.x, point.x);
    }
  }
}

TEST(Solve, AClimbThatTheLimitStopsIsUnconvergedAndGetsNoPrior) {
  for (const double cost : {1.0, HUGE_VAL}) {
    const Solution solution =
        solve_coins({{2, 5, 9}, cost}, [](SolvePolicy& policy) { policy.stop.max_steps = 2; });
    EXPECT_EQ(solution.status(1), Status::kUnconverged);
    EXPECT_EQ(solution.prior, PriorUse::kNone);
    EXPECT_EQ(solution.maximiser.steps, 2);
  }
}

TEST(Solve, ALooseToleranceSavesStepsAndStillSeesTheBoundary) {
  const auto loosen = [](SolvePolicy& policy) { policy.stop.tolerance = kLoosestTolerance; };
  const Solution loose = solve_coins({{2, 5, 9}, 1}, loosen);
  EXPECT_LT(loose.maximiser.steps, solve_coins({{2, 5, 9}, 1}).maximiser.steps);
  EXPECT_NEAR(loose.point.x[2], std::log(9), kLoosestTolerance);
  EXPECT_EQ(loose.status(2), Status::kOk);
  EXPECT_EQ(solve_coins({{2, 0, 9}, 1}, loosen).status(1), Status::kBoundary);
}

}  // namespace
}  // namespace hopfit
