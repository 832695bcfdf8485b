#include "estimate/equations/tiled_chains.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include <map>
#include "inference/query.hpp"
#include "inference/sampling/tiling.hpp"
#include "testing/enumerated_model.hpp"

namespace hopfit {
namespace {

// Long and thin, so that its marginals are exact. Some variables have three levels, and some terms three
// variables.
Distribution ribbon_model() {
  constexpr VariableId kSize = 4 * 1100;
  std::vector<std::uint32_t> levels(kSize, 2);
  Generators generators = lattice_edges(std::vector<std::size_t>{1100, 4}, false);
  for (VariableId v = 0; v + 5 < kSize; v += 7) {
    levels[v] = 3;
    generators.push_back({v, v + 1, v + 4});
  }
  return testing::random_model(levels, generators, 1, 1);
}

void expect_independent_tiles_that_cover(const TermSet& terms) {
  const Tiling tiling(terms);
  ASSERT_GE(tiling.tile_count(), 4U);
  std::vector<bool> is_ever_free(terms.variable_count());
  for (std::size_t layer = 0; layer < Tiling::kLayers; ++layer) {
    std::map<TermId, std::size_t> tile_of;
    for (std::size_t tile = layer * tiling.tile_count(); tile < (layer + 1) * tiling.tile_count(); ++tile) {
      for (const VariableId v : tiling.free(tile)) {
        is_ever_free[v] = true;
        for (const TermId t : terms.containing(v))
          ASSERT_EQ(tile_of.try_emplace(t, tile).first->second, tile);
      }
    }
  }
  EXPECT_EQ(std::ranges::count(is_ever_free, false), 0);
}

TEST(Tiling, TilesShareNoTermAndEveryVariableMoves) {
  expect_independent_tiles_that_cover(ribbon_model().terms);
  for (const auto& sides : {std::vector<std::size_t>{70, 90}, std::vector<std::size_t>{24, 24, 24}}) {
    const std::size_t size = std::reduce(sides.begin(), sides.end(), std::size_t{1}, std::multiplies());
    // A hundred more variables stand alone.
    expect_independent_tiles_that_cover(
        TermSet::generated_by(std::vector<std::uint32_t>(size + 100, 2), lattice_edges(sides, true)));
  }
}

TEST(Tiling, AHubLeavesNoTiles) {
  Generators edges;
  for (VariableId v = 1; v < 5000; ++v) edges.push_back({0, v});
  EXPECT_EQ(Tiling(TermSet::generated_by(std::vector<std::uint32_t>(5000, 2), edges)).tile_count(), 0U);
}

TEST(TiledChains, SweepsReachTheExactMarginals) {
  const Distribution model = ribbon_model();
  const Frequencies exact = answer(model, {.evidence = {}, .max_cells = 1e7}).marginals;
  const FullConditionals conditionals(model.terms, model.parameters);
  GibbsChains chains(conditionals, 1, 0);
  const auto tiles = TiledChains::of(model.terms, exact);
  for (int turn = 0; turn < 9; ++turn) tiles->sweep(chains, model.parameters, turn, 4);
  double squares = 0;
  for (VariableId v = 0; v < exact.size(); ++v) {
    const double p = exact[v][1];
    const double z = (chains.at(v, 1).count() - kBlockRows * p) / std::sqrt(kBlockRows * p * (1 - p));
    ASSERT_LT(std::abs(z), 5.5) << v;
    squares += z * z;
  }
  EXPECT_NEAR(squares / static_cast<double>(exact.size()), 1, 0.1);
}

}  // namespace
}  // namespace hopfit
