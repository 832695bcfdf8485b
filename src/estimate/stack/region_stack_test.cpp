#include "estimate/stack/region_stack.hpp"

#include <gtest/gtest.h>

#include "testing/local_fit.hpp"

namespace hopfit::testing {
namespace {

enum class Gaps : std::uint8_t { kNone, kLeft, kDrawn };

// A 7x7 lattice with a three-way term and a variable of three levels. Its rows have a value tend to repeat
// the last one, and need not follow the model.
struct StackedLattice {
  StackedLattice(int hops, Gaps gaps, bool is_weighted) {
    std::vector<std::uint32_t> levels(kSize, 2);
    levels[17] = 3;
    Generators edges = lattice_edges(std::vector<std::size_t>{7, 7}, false);
    edges.push_back({0, 1, 7});
    model = random_model(levels, edges, 0, 1);
    std::mt19937 random(hops);
    Rows rows(1500, std::vector<Level>(kSize));
    Rows holes = rows;
    RowWeights weights;
    for (std::size_t r = 0; r < rows.size(); ++r) {
      for (VariableId v = 0; v < kSize; ++v) {
        rows[r][v] = v > 0 && random() % 2 == 0 ? rows[r][v - 1] % 2 : random() % levels[v];
        holes[r][v] = v > 10 && random() % 12 == 0 ? kMissingLevel : rows[r][v];
      }
      if (is_weighted) weights.survey.push_back(random() % 5);
    }
    problem.emplace(model, gaps == Gaps::kLeft ? holes : rows, weights, textbook(hops));
    if (gaps == Gaps::kDrawn) observed = LocalProblem::pack(model, holes);
    std::iota(all.begin(), all.end(), 0);
  }

  std::vector<RegionTables> tabulate(const RegionBatch& batch) const {
    return tabulate_batch(batch, problem->columns.select(batch.variables), problem->weighting,
                          observed.size() > 0 ? observed.select(batch.variables) : Columns());
  }
  BatchEstimates fit(std::span<const VariableId> vertices, int max_iterations = 0) const {
    const RegionBatch batch = problem->plan(vertices);
    RegionOptions options = problem->options;
    options.max_iterations = max_iterations;
    return fit_batch(batch, tabulate(batch), options);
  }
  std::size_t count_solved_in_stacks() const {
    const RegionBatch batch = problem->plan(all);
    std::size_t solved = 0;
    for (std::size_t r = 0; const RegionTables& table : tabulate(batch)) {
      const RegionPlan plan(batch.shapes[batch.shape_of[r++]]);
      const StackPlan* const stacked = plan.stack(table.has_clamps || table.gaps.has_clamps);
      if (stacked == nullptr) continue;
      RegionStack stack;
      stack.begin(plan, *stacked);
      stack.add(3, table, {});
      stack.climb(kDefaultTolerance);
      solved += stack.is_solved(3) ? 1 : 0;
    }
    return solved;
  }

  static constexpr VariableId kSize = 49;
  Distribution model;
  std::optional<LocalProblem> problem;
  Columns observed;
  std::vector<VariableId> all = std::vector<VariableId>(kSize);
};

// A limit on the iterations leaves every region to the general solver.
TEST(RegionStack, AgreesWithTheGeneralSolver) {
  for (const Gaps gaps : {Gaps::kNone, Gaps::kLeft, Gaps::kDrawn}) {
    for (const auto& [hops, is_weighted] : {std::pair(0, false), {2, false}, {2, true}}) {
      const StackedLattice lattice(hops, gaps, is_weighted);
      EXPECT_GE(lattice.count_solved_in_stacks(), 25U);
      const BatchEstimates stacked = lattice.fit(lattice.all);
      const BatchEstimates general = lattice.fit(lattice.all, 1000);
      ASSERT_EQ(stacked.statuses, general.statuses);
      for (std::size_t j = 0; j < general.estimates.size(); ++j) {
        ASSERT_NEAR(stacked.estimates[j], general.estimates[j], 1e-8) << j;
        ASSERT_NEAR(stacked.std_errors[j], general.std_errors[j], 1e-7) << j;
      }
    }
  }
}

TEST(RegionStack, GivesARegionTheSameBytesInAnyCompany) {
  for (const Gaps gaps : {Gaps::kNone, Gaps::kLeft, Gaps::kDrawn}) {
    const StackedLattice lattice(2, gaps, false);
    const BatchEstimates together = lattice.fit(lattice.all);
    std::vector<double> estimates;
    std::vector<double> errors;
    for (const VariableId v : together.vertices) {
      const BatchEstimates alone = lattice.fit({&v, 1});
      estimates.insert(estimates.end(), alone.estimates.begin(), alone.estimates.end());
      errors.insert(errors.end(), alone.std_errors.begin(), alone.std_errors.end());
    }
    EXPECT_EQ(estimates, together.estimates);
    EXPECT_EQ(errors, together.std_errors);
  }
}

}  // namespace
}  // namespace hopfit::testing
