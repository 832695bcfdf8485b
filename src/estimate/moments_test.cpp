#include <gtest/gtest.h>

#include "inference/levels/level_moments.hpp"
#include "testing/local_fit.hpp"
#include "testing/vector_widths.hpp"

namespace hopfit::testing {
namespace {

// The gradient is checked against the paper's method elsewhere, so its differences check the information.
void expect_information_is_curvature(const Distribution& model, const Rows& rows, int hops, double scale) {
  const LocalProblem problem(model, rows, {}, textbook(hops));
  const VariableId v = 0;
  const RegionBatch batch = problem.plan({&v, 1});
  const MarginalTable table =
      tabulate_batch(batch, problem.columns.select(batch.variables), problem.weighting)[0];
  const RegionPlan plan(batch.shapes[0]);
  ConditionalMoments moments;
  moments.assign(plan.model, table);
  const std::size_t size = plan.model.plan.parameter_count;
  std::mt19937 random(size);
  std::vector<double> x(size);
  for (double& value : x) value = std::uniform_real_distribution(-scale, scale)(random);
  std::vector<double> expected(size);
  std::vector<double> matrix(size * size);
  const double* counts = table.counts.patterns.data();
  moments.inform(counts, x.data(), expected.data(), matrix.data(), size);
  std::vector<double> above(size);
  std::vector<double> below(size);
  for (std::size_t j = 0; j < size; j += 1 + size / 25) {
    x[j] += 1e-5;
    const double log_z = moments.expect(counts, x.data(), above.data());
    x[j] -= 2e-5;
    ASSERT_NEAR((log_z - moments.expect(counts, x.data(), below.data())) / 2e-5, expected[j], 1e-4);
    x[j] += 1e-5;
    for (std::size_t i = 0; i < size; ++i) {
      ASSERT_NEAR(matrix[std::min(i, j) * size + std::max(i, j)], (above[i] - below[i]) / 2e-5, 1e-5)
          << i << " " << j;
    }
  }
}

Rows uniform_rows(const Distribution& model, std::size_t count, unsigned holes_in_100, std::mt19937& random) {
  Rows rows(count);
  for (auto& row : rows) {
    for (const std::uint32_t levels : model.terms.levels())
      row.push_back(random() % 100 < holes_in_100 ? kMissingLevel : random() % levels);
  }
  return rows;
}

TEST(Information, IsTheCurvatureOnEveryInstructionSet) {
  const Distribution many_levels = random_model(std::vector<std::uint32_t>(16, 5),
                                                lattice_edges(std::vector<std::size_t>{4, 4}, true), 1, 0);
  Generators spokes;  // its buffer patterns are wider than 64 bits, and its root takes over 16 inputs
  for (VariableId v = 1; v < 91; ++v) spokes.push_back({v < 19 ? 0 : 1 + v % 18, v});
  const Distribution hub = random_model(
      std::vector<std::uint32_t>(163, 2),
      [&] {
        for (VariableId v = 19; v < 91; ++v) spokes.push_back({v, v + 72});
        return spokes;
      }(),
      1, 0);
  at_each_vector_width([&] {
    std::mt19937 random(1);
    for (const unsigned holes : {0, 5}) {
      for (const int hops : {0, 2, 8}) {
        const Distribution model = random_ring_model(9, 3, 2, 1, hops + holes);
        expect_information_is_curvature(model, uniform_rows(model, 77, holes, random), hops,
                                        hops == 2 ? 12 : 1);
      }
      expect_information_is_curvature(many_levels, uniform_rows(many_levels, 45, holes, random), 2, 1);
      expect_information_is_curvature(many_levels, uniform_rows(many_levels, 300, holes, random), 0, 1);
    }
    expect_information_is_curvature(hub, uniform_rows(hub, 40, 0, random), 2, 1);
  });
}

TEST(Information, IsTheCurvatureWhereItIsSummedByKeys) {
  std::vector<std::uint32_t> levels(221, 2);
  levels[2] = 3;
  Generators edges{{0, 1}, {0, 2}, {0, 3}};  // three leaves, with 25, 70 and 25 neighbours in the buffer
  for (VariableId v = 4; v < 99; ++v) {
    edges.push_back({v < 29 ? 1U : 2U, v});
    if (v < 29) edges.push_back({3, v});
    edges.push_back({v, v + 100});
  }
  const Distribution model = random_model(levels, edges, 1, 0);
  std::mt19937 random(3);
  const Rows rows = uniform_rows(model, CovarianceTape::kStretch + 70, 0, random);
  const RegionPlan plan(LocalProblem(model, rows, {}, textbook(2)).plan(std::array{0U}).shapes[0]);
  EXPECT_EQ(CovarianceTape(plan.model.plan).keyed_entries, 10);
  at_each_vector_width([&] { expect_information_is_curvature(model, rows, 2, 0.3); });
}

TEST(Moments, AreTheSameWhetherCovariatesAreLookedUpOrMasked) {
  const Distribution model = random_model({11, 4, 13, 12, 7, 2, 2, 2},
                                          {{0, 1, 2}, {0, 3}, {1, 4}, {0, 4}, {2, 5}, {3, 6}, {4, 7}}, 1, 0);
  at_each_vector_width([&] {
    std::mt19937 random(5);
    for (const auto& [count, holes, scale] :
         {std::tuple(1, 0, 1.0), {13, 9, 30.0}, {700, 0, 30.0}, {700, 9, 1.0}}) {
      const LocalProblem problem(model, uniform_rows(model, count, holes, random), {}, textbook(1));
      const RegionBatch batch = problem.plan(std::array{0U});
      const MarginalTable table =
          tabulate_batch(batch, problem.columns.select(batch.variables), problem.weighting)[0];
      RegionPlan plan(batch.shapes[0]);
      ASSERT_EQ(std::ranges::count_if(plan.model.plan.factors, &ConditionalPlan::Factor::is_looked_up), 2);
      std::vector<double> x(plan.model.plan.parameter_count);
      for (double& value : x) value = std::uniform_real_distribution(-scale, scale)(random);
      std::vector<double> looked_up(x.size());
      std::vector<double> masked(x.size());
      ConditionalMoments moments;
      moments.assign(plan.model, table);
      const double log_z = moments.expect(table.counts.patterns.data(), x.data(), looked_up.data());
      for (ConditionalPlan::Factor& factor : plan.model.plan.factors) factor.is_looked_up = false;
      EXPECT_NEAR(moments.expect(table.counts.patterns.data(), x.data(), masked.data()), log_z, 1e-8);
      for (std::size_t j = 0; j < x.size(); ++j) ASSERT_NEAR(looked_up[j], masked[j], 1e-10);
    }
  });
}

TEST(Levels, HaveTheSameMomentsAsTheJunctionTree) {
  at_each_vector_width([&] {
    std::mt19937 random(7);
    for (const std::uint32_t levels : {5, 8, 21, 57}) {
      const Distribution model = random_model({levels, 4, 9, 2, 3}, {{0, 1, 4}, {0, 2}, {0, 3}}, 1, 0);
      const LocalProblem problem(model, uniform_rows(model, 203, 0, random), {}, textbook(0));
      const RegionBatch batch = problem.plan(std::array{0U});
      const MarginalTable table =
          tabulate_batch(batch, problem.columns.select(batch.variables), problem.weighting)[0];
      const RegionPlan plan(batch.shapes[0]);
      ConditionalMoments general;
      general.assign(plan.model, table);
      LevelMoments by_levels;
      by_levels.assign(plan.model.plan, general.listed_patterns());
      std::vector<double> x(plan.model.plan.parameter_count);
      for (double& value : x) value = std::uniform_real_distribution(-9.0, 9.0)(random);
      std::vector<double> ours(x.size());
      std::vector<double> theirs(x.size());
      const double* counts = table.counts.patterns.data();
      EXPECT_NEAR(by_levels.expect(counts, x.data(), ours.data()),
                  general.expect(counts, x.data(), theirs.data()), 1e-8);
      for (std::size_t j = 0; j < x.size(); ++j) ASSERT_NEAR(ours[j], theirs[j], 1e-10);
    }
  });
}

// Returns whether the region is a star.
bool expect_star_has_the_same_moments(const Distribution& model, const Rows& rows, int hops, VariableId v) {
  const LocalProblem problem(model, rows, {}, textbook(hops));
  const RegionBatch batch = problem.plan({&v, 1});
  const MarginalTable table =
      tabulate_batch(batch, problem.columns.select(batch.variables), problem.weighting)[0];
  const RegionPlan plan(batch.shapes[0]);
  if (plan.star() == nullptr || std::isinf(plan.star()->costs(1, table.has_clamps).pass)) return false;
  ConditionalMoments general;
  general.assign(plan.model, table);
  StarTable star_table;
  star_table.assign(*plan.star(), general);
  StarMoments star;
  star.assign(*plan.star(), star_table);
  star.weigh(table.counts.patterns.data());

  const std::size_t size = plan.model.plan.parameter_count;
  std::mt19937 random(size);
  std::vector<double> x(size);
  for (double& value : x) value = std::uniform_real_distribution(-2.0, 2.0)(random);
  std::vector<double> ours(size * (size + 1));  // the expectations, and then the information
  std::vector<double> theirs(ours.size());
  EXPECT_TRUE(star.can_take(x.data()));
  EXPECT_NEAR(star.inform(x.data(), ours.data(), &ours[size], size),
              general.inform(table.counts.patterns.data(), x.data(), theirs.data(), &theirs[size], size),
              1e-9);
  double gap = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) gap += std::abs(ours[i] - theirs[i]);
  EXPECT_LT(gap, 1e-8);
  x.back() = -800;
  EXPECT_FALSE(star.can_take(x.data()));
  return true;
}

// Sparse random models: pairs and some triples, on variables with up to `most_levels` levels.
Distribution random_sparse_model(std::uint32_t most_levels, std::mt19937& random) {
  constexpr VariableId kVariables = 24;
  std::vector<std::uint32_t> levels(kVariables);
  for (std::uint32_t& count : levels) count = 2 + random() % 2;
  levels[0] = most_levels;
  Generators generators;
  for (VariableId v = 1; v < kVariables; ++v) {
    const VariableId parent = random() % v;
    generators.push_back({parent, v});
    const VariableId other = random() % v;
    if (other < parent && v % 4 == 0) generators.push_back({other, parent, v});
  }
  return random_model(levels, generators, 1, 0);
}

TEST(Star, HasTheSameMomentsAsTheJunctionTree) {
  at_each_vector_width([&] {
    std::mt19937 random(2);
    int stars = 0;
    for (std::uint32_t trial = 0; trial < 64; ++trial) {
      SCOPED_TRACE(trial);
      const Distribution model = random_sparse_model(2 + trial % 8, random);
      const Rows rows = uniform_rows(model, 30 + random() % 200, trial / 8 % 2 * 8, random);
      for (const int hops : {0, 2})
        stars += expect_star_has_the_same_moments(model, rows, hops, trial < 32 ? 0 : 1 + trial % 9) ? 1 : 0;
    }
    EXPECT_GT(stars, 90);
  });
}

}  // namespace
}  // namespace hopfit::testing
