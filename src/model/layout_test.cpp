#include "model/layout.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace hopfit {
namespace {

using Sides = std::vector<std::size_t>;

TEST(RecogniseLattice, FindsTheSidesOfOpenAndPeriodicLattices) {
  for (const Sides& sides :
       {Sides{2, 2}, Sides{2, 9}, Sides{9, 2}, Sides{3, 3}, Sides{5, 7}, Sides{3, 4, 5}}) {
    const std::size_t size = sides[0] * sides[1] * (sides.size() == 3 ? sides[2] : 1);
    for (const bool periodic : {false, true})
      EXPECT_EQ(recognise_lattice(Graph(size, lattice_edges(sides, periodic))), sides);
  }
}

TEST(RecogniseLattice, RefusesChainsAndStrayEdges) {
  EXPECT_THAT(recognise_lattice(Graph(12, lattice_edges(Sides{12}, true))), ::testing::IsEmpty());
  Generators edges = lattice_edges(Sides{6, 6}, false);
  edges.push_back({5, 6});  // from the end of one row to the start of the next
  EXPECT_THAT(recognise_lattice(Graph(36, edges)), ::testing::IsEmpty());
}

TEST(SpringLayout, UnfoldsARingAndKeepsComponentsApart) {
  std::vector<Spring> springs{{12, 13, 1}};
  for (std::uint32_t v = 0; v < 12; ++v) springs.push_back({v * 5 % 12, (v + 1) * 5 % 12, 1});
  const std::vector<Position> at = spring_layout(15, springs);
  const auto apart = [&](std::size_t u, std::size_t v) {
    return std::hypot(at[u].x - at[v].x, at[u].y - at[v].y);
  };
  for (const Spring& spring : springs) EXPECT_NEAR(apart(spring.from, spring.to), 1, 0.3);
  for (std::size_t v = 0; v < at.size(); ++v) {
    for (std::size_t u = 0; u < v; ++u) EXPECT_GT(apart(u, v), 0.7) << u << " " << v;
  }
  const std::vector<Position> pair = spring_layout(2, std::vector<Spring>{{0, 1, 1}});
  EXPECT_NEAR(std::hypot(pair[0].x - pair[1].x, pair[0].y - pair[1].y), 1, 1e-3);
}

}  // namespace
}  // namespace hopfit
