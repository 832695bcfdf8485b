#include "structure/neighbourhood.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include <cmath>
#include <random>

#include "structure/backward_steps.hpp"
#include "testing/enumerated_model.hpp"

namespace hopfit {
namespace {

struct CellTable {
  Columns columns;
  RowWeights weights;
};

// Every state once, weighted by its expected count, so that there is no sampling noise.
CellTable expected_table(const Distribution& model, double observations) {
  const testing::Enumeration all(model);
  CellTable table{Columns(all.states.size()), {}};
  for (VariableId v = 0; v < model.variables.size(); ++v) {
    std::vector<Level> values;
    values.reserve(all.states.size());
    for (const auto& state : all.states) values.push_back(state[v]);
    table.columns.add(model.terms.levels(v), values);
  }
  for (const double p : all.probabilities) table.weights.counts.push_back(std::round(observations * p));
  return table;
}

CellTable two_way_table(std::uint32_t rows, std::uint32_t columns, std::vector<double> counts) {
  CellTable table = expected_table(testing::random_model({rows, columns}, {}, 1, 1), 1);
  table.weights.counts = std::move(counts);
  return table;
}

std::vector<Partners> partners_found(const SearchData& data, VariableId vertex) {
  std::vector<Partners> partners;
  for (const Finding& finding : NeighbourhoodSearch(data).select(vertex).findings)
    partners.push_back(finding.partners);
  std::ranges::sort(partners);
  return partners;
}

TEST(Neighbourhood, IsTheTrueOneGivenAmpleData) {
  const Generators edges{{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 0}, {1, 5}, {5, 2}};
  for (unsigned seed = 0; seed < 5; ++seed) {
    const Distribution model = testing::random_model({2, 3, 2, 4, 2, 3, 2}, edges, 1.5, seed);
    const CellTable table = expected_table(model, 1e9);
    const SearchData data(table.columns, table.weights, {});
    const Graph graph(model.terms);
    for (VariableId v = 0; v < graph.size(); ++v) {
      std::vector<Partners> expected;
      for (const VariableId w : graph.neighbours(v)) expected.push_back({w});
      EXPECT_EQ(partners_found(data, v), expected) << "seed " << seed << ", vertex " << v;
    }
  }
}

TEST(Neighbourhood, FindsAThreeWayTermOnlyOnRequest) {
  Distribution model = testing::random_model({2, 2, 2, 2}, {{0, 1, 2}}, 1, 1);
  model.parameters = {1, 1, 1, 0.3, -2, -2, -2, 4};  // parity: every pair is independent
  const CellTable table = expected_table(model, 1e4);
  EXPECT_TRUE(partners_found(SearchData(table.columns, table.weights, {}), 1).empty());
  EXPECT_EQ(partners_found(SearchData(table.columns, table.weights, {.three_way = true}), 1),
            (std::vector<Partners>{{0, 2}, {0}, {2}}));
}

TEST(ScoreTest, IsPearsonsInAnAmpleTwoWayTable) {
  const CellTable table = two_way_table(3, 4, {50, 60, 40, 55, 30, 62, 51, 38, 70, 45, 52, 49});
  const SearchData data(table.columns, table.weights, {});
  const std::vector<Proposal> proposals = NeighbourhoodSearch(data).rank_absent_edges(0);
  ASSERT_EQ(proposals.size(), 1);
  EXPECT_EQ(proposals[0].test.df, 6);
  EXPECT_NEAR(proposals[0].test.chi_square, 21.154, 0.05);  // R's chisq.test
}

TEST(BackwardSteps, WeighARareCoincidenceByItsLikelihoodRatio) {
  const CellTable table = two_way_table(2, 2, {9995, 2, 2, 1});
  const SearchData data(table.columns, table.weights, {});
  VertexModel model(data);
  model.start(0);
  model.add({1}, 0);
  ASSERT_TRUE(model.fit());
  // R's loglin gives a deviance of 12.78, from which the prior takes a little. Pearson's statistic is 1110.
  const double evidence = BackwardSteps(model).evidence(0).value_or(0);
  EXPECT_LT(evidence, evidence_of(12.78, 1));
  EXPECT_GT(evidence, evidence_of(12.78 - 4, 1));
}

TEST(BackwardSteps, WeighAManyLevelTermByItsDeviance) {
  constexpr std::uint32_t kRows = 30, kColumns = 24;
  std::mt19937 random(2);
  std::vector<double> counts(std::size_t{kRows} * kColumns);
  for (double& count : counts) count = static_cast<double>(200 + random() % 61);
  const CellTable table = two_way_table(kRows, kColumns, counts);
  std::vector<double> by_row(kRows);
  std::vector<double> by_column(kColumns);
  for (std::size_t cell = 0; cell < counts.size(); ++cell) {
    by_row[table.columns[0].at(cell)] += counts[cell];
    by_column[table.columns[1].at(cell)] += counts[cell];
  }
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  double deviance = 0;
  for (std::size_t cell = 0; cell < counts.size(); ++cell) {
    const double expected = by_row[table.columns[0].at(cell)] * by_column[table.columns[1].at(cell)] / total;
    deviance += 2 * counts[cell] * std::log(counts[cell] / expected);
  }
  const SearchData data(table.columns, table.weights, {});
  VertexModel model(data);
  model.start(0);
  model.add({1}, 0);
  ASSERT_TRUE(model.fit());
  ASSERT_NE(model.level_blocks(), nullptr);
  const double expected = evidence_of(deviance, (kRows - 1) * (kColumns - 1));
  EXPECT_NEAR(BackwardSteps(model).evidence(0).value_or(0), expected, 0.03 * expected);
}

TEST(Neighbourhood, DropsAManyLevelStandIn) {
  const CellTable table = expected_table(testing::random_model({20, 18, 16}, {{0, 1}, {1, 2}}, 2, 1), 1e8);
  const SearchData data(table.columns, table.weights, {});
  VertexModel model(data);
  model.start(0);
  for (const VariableId v : {2, 1}) model.add({v}, 0);
  ASSERT_TRUE(model.fit());
  ASSERT_NE(model.level_blocks(), nullptr);
  BackwardSteps steps(model);
  EXPECT_TRUE(steps.drop_weakest(3));
  EXPECT_FALSE(steps.evidence(0));
  EXPECT_FALSE(steps.drop_weakest(1000));
}

TEST(Neighbourhood, UsesTheOrderOfLevels) {
  std::vector<double> counts;
  for (int a = 0; a < 6; ++a) {
    for (int b = 0; b < 6; ++b) counts.push_back(std::round(100 * std::exp(0.025 * (a - 2.5) * (b - 2.5))));
  }
  const CellTable table = two_way_table(6, 6, counts);
  EXPECT_TRUE(partners_found(SearchData(table.columns, table.weights, {}), 0).empty());
  const SearchRules ordered{.scores = {{0, 1, 2, 3, 4, 5}, {0, 1, 2, 3, 4, 5}}};
  EXPECT_EQ(partners_found(SearchData(table.columns, table.weights, ordered), 0).size(), 1);
}

TEST(Screen, FindsNeighboursAmongManyColumns) {
  constexpr std::size_t kRows = 1500;
  std::mt19937 random(1);
  Columns columns(kRows);
  std::vector<Level> values(kRows);
  for (std::uint32_t v = 0; v < 400; ++v) {
    for (Level& value : values)
      value = random() % 20 == 0 && v % 2 == 1 ? kMissingLevel : random() % (2 + v % 3);
    columns.add(2 + v % 3, values);
  }
  for (std::size_t row = 0; row < kRows; ++row) {
    const int pull = (columns[30].at(row) == 1 ? 2 : 0) + (columns[377].at(row) == 2 ? 3 : 0);
    values[row] = static_cast<int>(random() % 10) < 2 + pull ? 1 : 0;
  }
  columns.add(2, values);
  EXPECT_EQ(partners_found(SearchData(columns, {}, {.least_evidence = 10}), 400),
            (std::vector<Partners>{{30}, {377}}));
}

}  // namespace
}  // namespace hopfit
