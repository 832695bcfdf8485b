#include <gtest/gtest.h>

#include <Eigen/Cholesky>
#include <ranges>

#include "testing/local_fit.hpp"

namespace hopfit::testing {
namespace {

// H^-1 M H^-1, with each row's score taken from a table of that row alone.
Eigen::VectorXd plain_sandwich(const RegionPlan& plan, const RegionBatch& batch, const Columns& columns,
                               const Weighting& weighting, const double* x) {
  const auto size = static_cast<Eigen::Index>(plan.model.plan.parameter_count);
  Eigen::MatrixXd information = Eigen::MatrixXd::Zero(size, size);
  Eigen::MatrixXd scores(size, columns.rows());
  ConditionalMoments moments;
  const MarginalTable all = tabulate_batch(batch, columns, weighting)[0];
  moments.assign(plan.model, all);
  moments.inform(all.counts.patterns.data(), x, scores.data(), information.data(), size);
  for (std::size_t row = 0; row < columns.rows(); ++row) {
    RowWeights alone{std::vector<double>(columns.rows()), {}};
    alone.counts[row] = 1;
    const MarginalTable table = tabulate_batch(batch, columns, Weighting(columns.rows(), alone))[0];
    auto score = scores.col(static_cast<Eigen::Index>(row));
    moments.assign(plan.model, table);
    moments.expect(table.counts.patterns.data(), x, score.data());
    score -= Eigen::Map<const Eigen::VectorXd>(&table.counts.margins[plan.first_parameter()], size);
    score *= std::sqrt(weighting.squares[row]);
  }
  return information.ldlt().solve(scores).rowwise().squaredNorm();
}

TEST(Sandwich, IsTheSumOverRowsOfSquaredEffects) {
  for (const unsigned seed : {1, 2, 3, 4}) {
    std::mt19937 random(seed);
    const Distribution model = random_ring_model(40, 14, 6, 0, seed);
    Rows rows(1100);
    RowWeights weights;
    for (auto& row : rows) {
      for (const std::uint32_t levels : model.terms.levels())
        row.push_back(seed % 2 == 0 && random() % 60 == 0 ? kMissingLevel : random() % levels);
      weights.survey.push_back(random() % 9);
    }
    const LocalProblem problem(model, rows, weights, textbook(seed == 1 ? 0 : 2));
    const VariableId v = std::ranges::max(std::views::iota(0U, 40U), {},
                                          [&](VariableId w) { return problem.graph.degree(w); });
    const RegionBatch batch = problem.plan({&v, 1});
    const Columns columns = problem.columns.select(batch.variables);
    const RegionPlan plan(batch.shapes[0]);
    RegionFitter fitter;
    ASSERT_EQ(
        fitter.fit(plan, tabulate_batch(batch, columns, problem.weighting)[0], problem.options, batch.degrees)
            .status,
        Status::kOk);
    const Eigen::VectorXd expected =
        plain_sandwich(plan, batch, columns, problem.weighting, &fitter.parameters()[plan.first_parameter()])
            .tail(std::ssize(fitter.variances()));
    for (Eigen::Index j = 0; j < expected.size(); ++j)
      EXPECT_NEAR(fitter.variances()[j] / expected[j], 1, 1e-6) << seed;
  }
}

}  // namespace
}  // namespace hopfit::testing
