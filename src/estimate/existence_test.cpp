#include <gtest/gtest.h>

#include <coin/Clp_C_Interface.h>
#include <Eigen/LU>
#include <map>

#include "testing/local_fit.hpp"

namespace hopfit::testing {
namespace {

// A region's cells, for the buffer patterns that occur: their features, then an indicator of each pattern.
struct RegionDesign {
  RegionDesign(const RegionPlan& plan, const Rows& rows) {
    const auto pattern_of = [&](std::vector<Level> cell) {
      for (std::size_t v = 0; v < cell.size(); ++v) cell[v] = plan.model.interior[v] ? 0 : cell[v];
      return cell;
    };
    std::map<std::vector<Level>, std::size_t> patterns;
    for (const auto& row : rows) patterns.emplace(pattern_of(row), patterns.size());
    const TermSet& terms = plan.terms();
    const std::size_t size = plan.model.plan.parameter_count;
    for (const auto& cell : Enumeration(random_model(terms.levels(), {}, 1, 0)).states) {
      if (!patterns.contains(pattern_of(cell))) continue;
      ones.push_back({static_cast<int>(size + patterns[pattern_of(cell)])});
      for (TermId t = plan.first_term(); t < terms.size(); ++t) {
        std::vector<Level> at;
        for (const VariableId v : terms[t]) at.push_back(cell[v]);
        if (std::ranges::count(at, 0) == 0)
          ones.back().push_back(static_cast<int>(terms.parameter_at(t, at) - plan.first_parameter()));
      }
      seen.push_back(std::ranges::count(rows, cell) > 0);
    }
    width = static_cast<int>(size + patterns.size());
  }

  std::vector<std::vector<int>> ones;
  std::vector<bool> seen;
  int width;
};

// The cells that stay positive in the extended MLE (Fienberg and Rinaldo 2012). The linear programme seeks a
// direction that is zero on the seen cells, and at most -slack on the others, with most slack in [0, 1].
std::vector<bool> facial_set(const RegionDesign& design) {
  Clp_Simplex* programme = Clp_newModel();
  Clp_setLogLevel(programme, 0);
  const int cells = static_cast<int>(design.ones.size());
  std::vector<double> lower(design.width, -1e30);
  std::vector<double> upper(design.width, 1e30);
  std::vector<double> objective(design.width, 0);
  lower.resize(design.width + cells, 0);
  upper.resize(design.width + cells, 1);
  objective.resize(design.width + cells, -1);
  const std::vector<CoinBigIndex> no_entries(lower.size() + 1);
  Clp_loadProblem(programme, design.width + cells, 0, no_entries.data(), nullptr, nullptr, lower.data(),
                  upper.data(), objective.data(), nullptr, nullptr);
  for (int c = 0; c < cells; ++c) {
    std::vector<int> columns = design.ones[c];
    if (!design.seen[c]) columns.push_back(design.width + c);
    const std::vector<double> ones(columns.size(), 1);
    const CoinBigIndex starts[] = {0, static_cast<int>(columns.size())};
    const double least = design.seen[c] ? 0 : -1e30;
    const double most = 0;
    Clp_addRows(programme, 1, &least, &most, starts, columns.data(), ones.data());
  }
  Clp_primal(programme, 0);
  EXPECT_EQ(Clp_status(programme), 0);
  std::vector<bool> positive(cells);
  for (int c = 0; c < cells; ++c)
    positive[c] = design.seen[c] || Clp_getColSolution(programme)[design.width + c] < 0.5;
  Clp_deleteModel(programme);
  return positive;
}

Eigen::VectorXd null_space_extent(const RegionDesign& design) {
  const std::vector<bool> positive = facial_set(design);
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(std::ssize(design.ones), design.width);
  for (int c = 0; c < matrix.rows(); ++c) {
    for (const int column : design.ones[c]) matrix(c, column) = positive[c] ? 1 : 0;
  }
  return Eigen::MatrixXd(Eigen::FullPivLU<Eigen::MatrixXd>(matrix).setThreshold(1e-9).kernel())
      .cwiseAbs()
      .rowwise()
      .maxCoeff();
}

TEST(Existence, AgreesWithALinearProgrammeOnSparseTables) {
  const char* requested = std::getenv("HOPFIT_EXISTENCE_TRIALS");
  const unsigned trials = requested != nullptr ? std::stoul(requested) : 200;
  unsigned existing = 0;
  unsigned hidden = 0;  // no maximum, though every margin is positive
  RegionFitter fitter;
  for (unsigned seed = 0; seed < trials; ++seed) {
    std::mt19937 random(seed);
    const Model model =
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
    const MarginalTable table =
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
  Model model = random_model({2, 2, 2}, {{0, 1}, {1, 2}, {0, 2}}, 0.5, 1);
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
