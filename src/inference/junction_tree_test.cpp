#include "inference/junction_tree.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <set>

#include "model/graph.hpp"

namespace hopfit {
namespace {

struct FactorProduct {
  std::vector<std::uint32_t> levels;
  Ragged<VariableId> scopes;
};

FactorProduct random_factor_product(std::mt19937& random, std::size_t variables, std::size_t interactions) {
  FactorProduct product;
  for (VariableId v = 0; v < variables; ++v) {
    product.levels.push_back(random() % 4 == 0 ? 3 : 2);
    product.scopes.push_back({v});
  }
  for (std::size_t f = 0; f < interactions; ++f) {
    std::set<VariableId> scope;
    for (std::size_t i = 2 + random() % 2; i > 0; --i) scope.insert(random() % variables);
    product.scopes.push_back(std::vector(scope.begin(), scope.end()));
  }
  return product;
}

double propagate(const JunctionTree& tree, std::span<double> slots) {
  const double log_z = propagate_up(tree, slots, SlotScale::kPlain);
  propagate_down(tree, slots, SlotScale::kPlain);
  return log_z;
}

// Sums every state's weight into each factor's cells, and returns Z.
double enumerate_states(const FactorProduct& product, const JunctionTree& tree, std::vector<double>& slots) {
  std::vector<std::uint32_t> state(product.levels.size());
  std::vector<std::size_t> cells(tree.factors.size());
  double z = 0;
  for (std::size_t carry = 0; carry < state.size();) {
    double weight = 1;
    for (std::size_t f = 0; f < cells.size(); ++f) {
      cells[f] = 0;
      for (const VariableId v : product.scopes[f]) cells[f] = cells[f] * product.levels[v] + state[v];
      weight *= slots[tree.factors[f].values + cells[f]];
    }
    z += weight;
    for (std::size_t f = 0; f < cells.size(); ++f) slots[tree.factors[f].marginals + cells[f]] += weight;
    for (carry = 0; carry < state.size() && ++state[carry] == product.levels[carry];) state[carry++] = 0;
  }
  return z;
}

TEST(JunctionTree, MatchesEnumerationFromForestsToDenseGraphs) {
  std::mt19937 random(1);
  for (const std::size_t interactions : {0, 2, 5, 10, 20, 40, 90}) {
    const FactorProduct product = random_factor_product(random, 10, interactions);
    const JunctionTree tree(product.levels, product.scopes, eliminate(product.levels, product.scopes, 1e9));
    std::vector<double> slots(tree.slot_count);
    for (const auto& factor : tree.factors) {
      for (std::size_t i = 0; i < factor.cells; ++i) {
        slots[factor.values + i] = i > 3 && random() % 9 == 0 ? 0 : std::exp(-1e-3 * (random() % 3000));
      }
    }
    std::vector<double> expected = slots;
    const double z = enumerate_states(product, tree, expected);
    EXPECT_NEAR(propagate(tree, slots), std::log(z), 1e-10);
    for (const auto& factor : tree.factors) {
      for (Slot s = factor.marginals; s < factor.marginals + factor.cells; ++s) {
        ASSERT_NEAR(slots[s], expected[s] / z, 1e-12) << interactions << " interactions";
      }
    }
  }
}

TEST(JunctionTree, AHubDoesNotUnderflow) {
  constexpr VariableId kLeaves = 3000;
  const std::vector<std::uint32_t> levels(kLeaves + 1, 2);
  Ragged<VariableId> scopes;
  for (VariableId leaf = 1; leaf <= kLeaves; ++leaf) scopes.push_back({0, leaf});
  const JunctionTree tree(levels, scopes, eliminate(levels, scopes, 1e9));
  std::vector<double> slots(tree.slot_count, 0.01);
  EXPECT_NEAR(propagate(tree, slots), std::log(2) + kLeaves * std::log(0.02), 1e-7);
}

TEST(Elimination, FindsTheWidthOfALatticeAndStopsAtTheLimit) {
  const std::vector<std::uint32_t> levels(256, 2);
  const Generators edges = lattice_edges(std::vector<std::size_t>{16, 16}, false);
  EXPECT_EQ(eliminate(levels, edges, 2e7).width, 16U);
  EXPECT_FALSE(eliminate(levels, edges, 1e5).complete);
}

}  // namespace
}  // namespace hopfit
