#include <gtest/gtest.h>

#include "testing/facial_set.hpp"

namespace hopfit::testing {
namespace {

TEST(Existence, AgreesWithALinearProgrammeOnSparseTables) {
  const char* requested = std::getenv("HOPFIT_EXISTENCE_TRIALS");
  const unsigned trials = requested != nullptr ? std::stoul(requested) : 200;
  unsigned existing = 0;
  unsigned hidden = 0;  // no maximum, though every margin is positive
  RegionFitter fitter;
  for (unsigned seed = 0; seed < trials; ++seed) {
    std::mt19937 random(seed);
    const Distribution model =
        random_ring_model(5, 2 + static_cast<int>(seed % 7), seed % 5 == 0 ? 1 : 0, 0.4, seed);
    Rows rows = draw_rows(Enumeration(model), 15 + random() % (seed % 4 == 0 ? 200 : 50), random);
    if (seed % 4 == 0) {  // empty two opposite corners
      std::erase_if(
          rows, [](const auto& row) { return (row[0] > 0) == (row[1] > 0) && (row[0] > 0) == (row[4] > 0); });
    }
    std::vector<double> counts;
    while (seed % 2 == 1 && counts.size() < rows.size()) counts.push_back(std::pow(10, random() % 4));
    const LocalProblem problem(model, rows, {counts, {}}, textbook(static_cast<int>(seed % 3)));
    const VariableId v = 0;
    const RegionBatch batch = problem.plan({&v, 1});
    const RegionTables table =
        tabulate_batch(batch, problem.columns.select(batch.variables), problem.weighting)[0];
    const RegionPlan plan(batch.shapes[0]);
    Rows local(rows.size());
    for (std::size_t r = 0; r < rows.size(); ++r) {
      for (const VariableId w : batch.variables) local[r].push_back(rows[r][w]);
    }
    const Eigen::VectorXd extent = null_space_extent(RegionDesign(plan, local));

    const RegionOutcome outcome = fitter.fit(plan, table, problem.options, batch.degrees);
    for (std::size_t j = 0; j < plan.model.plan.parameter_count; ++j) {
      const Status expected = extent[static_cast<int>(j)] > 1e-7 ? Status::kBoundary : Status::kOk;
      EXPECT_EQ(fitter.status(plan.first_parameter() + j), expected)
          << "seed " << seed << ", parameter " << j;
      ASSERT_TRUE(std::isfinite(fitter.parameters()[plan.first_parameter() + j]));
    }
    bool empty_margin = false;
    std::vector<double> margin;
    for (TermId t = plan.first_term(); t < plan.terms().size(); ++t) {
      plan.margin(t, table.counts.margins, margin);
      empty_margin |= std::ranges::min(margin) == 0;
    }
    existing += outcome.status == Status::kOk ? 1 : 0;
    hidden += outcome.status == Status::kBoundary && !empty_margin ? 1 : 0;
  }
  std::cout << existing << " tables have a maximum; " << hidden << " lack one without an empty margin\n";
  EXPECT_GT(existing, trials / 10);
  EXPECT_GT(hidden, trials / 20);
}

TEST(Existence, ALargeTrueParameterIsNoAlarm) {
  Distribution model = random_model({2, 2, 2}, {{0, 1}, {1, 2}, {0, 2}}, 0.5, 1);
  for (const double large : {12.0, -12.0}) {
    for (double& parameter : model.parameters) {
      const double before = std::exchange(parameter, large);
      const Enumeration all(model);
      std::vector<double> counts = all.probabilities;
      for (double& count : counts) count /= std::ranges::min(all.probabilities);
      const Estimates fitted = LocalProblem(model, all.states, {counts, {}}, textbook(8)).fit();
      EXPECT_EQ(std::ranges::max(fitted.statuses), Status::kOk);
      EXPECT_NEAR(fitted.parameters[&parameter - model.parameters.data()], large, 1e-7);
      parameter = before;
    }
  }
}

}  // namespace
}  // namespace hopfit::testing
