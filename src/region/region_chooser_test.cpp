#include "region/region_chooser.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "region/partition.hpp"
#include "region/region_batch.hpp"
#include "testing/enumerated_model.hpp"

namespace hopfit {
namespace {

struct RulesFor {
  RulesFor(std::size_t size, std::uint32_t levels, const Generators& edges, int hops,
           double observations = 1e4)
      : model(testing::random_model(std::vector(size, levels), edges, 1, 0)),
        graph(model.terms),
        rules{model.terms,
              graph,
              model.variables,
              std::vector<bool>(size),
              hops,
              observations,
              Budget(1, observations, 1000000)} {}
  Distribution model;
  Graph graph;
  RegionRules rules;
};

Generators square_lattice(std::size_t side) { return lattice_edges(std::vector{side, side}, false); }

TEST(RegionChooser, FiveLevelLatticeIsNotShrunkAtAnySampleSize) {
  for (const double observations : {50.0, 1e3, 1e4, 1e5, 1e9}) {
    const RulesFor lattice(81, 5, square_lattice(9), 2, observations);
    RegionChooser chooser(lattice.rules);
    for (VariableId v = 0; v < 81; ++v) EXPECT_FALSE(chooser.choose(v).shrunk) << v << " at " << observations;
    EXPECT_EQ(chooser.choose(40).interior, (std::vector<VariableId>{31, 39, 40, 41, 49}));
    EXPECT_EQ(chooser.choose(40).buffer.size(), 8U);
  }
}

TEST(RegionChooser, KeepsAHubInTheBuffer) {
  Generators edges{{1, 2}, {2, 3}};
  for (VariableId v = 1; v < 2000; ++v) edges.push_back({0, v});
  const RulesFor star(2000, 2, edges, 2);
  RegionChooser chooser(star.rules);
  EXPECT_EQ(chooser.choose(2).interior, (std::vector<VariableId>{1, 2, 3}));
  EXPECT_TRUE(chooser.choose(2).shrunk);
  EXPECT_EQ(chooser.choose(0).interior.size(), 1U);
}

// Vertex 1 is between a hub of 60 and a vertex of two neighbours.
TEST(RegionChooser, FreesAHubOnlyWithinALargerBudget) {
  Generators edges{{1, 61}, {61, 62}, {62, 63}};
  for (VariableId v = 1; v <= 60; ++v) edges.push_back({0, v});
  for (VariableId v = 2; v <= 60; ++v) edges.push_back({v, v + 62});
  RulesFor problem(123, 2, edges, 2, 3000);
  RegionChooser chooser(problem.rules);
  EXPECT_EQ(chooser.choose(1).interior, (std::vector<VariableId>{1, 61}));
  EXPECT_GT(chooser.choose(0).interior.size(), 10U);
  problem.rules.budget = Budget(1, 3000, 123);
  EXPECT_FALSE(chooser.choose(1).shrunk);
}

TEST(RegionChooser, ShrinksALargeRadiusToASmallerOne) {
  const RulesFor lattice(1600, 2, square_lattice(40), 30);
  RegionChooser chooser(lattice.rules);
  EXPECT_TRUE(chooser.choose(820).shrunk);
  EXPECT_EQ(chooser.choose(820).interior.size(), 13U);
}

TEST(Partition, PlacesEachVertexOnceAndFitsAWholeComponentOnce) {
  Generators edges = square_lattice(20);
  edges.push_back({400, 401, 402});
  const RulesFor problem(404, 2, edges, 2);
  const Partition partition = partition_vertices(problem.rules);
  std::vector<VariableId> placed(partition.batches.items().begin(), partition.batches.items().end());
  std::vector<VariableId> all(404);
  std::iota(all.begin(), all.end(), 0);
  std::ranges::sort(placed);
  EXPECT_EQ(placed, all);
  EXPECT_GE(partition.costs.size(), 16U);
  const Frequencies frequencies = uniform_frequencies(problem.model.terms);
  const RegionBatch first = BatchPlanner(problem.rules, frequencies).plan(partition.batches[0]);
  EXPECT_EQ(first.shapes[0].roles, std::vector(3, Role::kOwner));
  EXPECT_EQ(first.size(), partition.batches[0].size() - 2);
}

}  // namespace
}  // namespace hopfit
