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

double apart(const std::vector<Position>& at, std::size_t u, std::size_t v) {
  return std::hypot(at[u].x - at[v].x, at[u].y - at[v].y);
}

TEST(SpringLayout, UnfoldsARingAndKeepsComponentsApart) {
  std::vector<Spring> springs{{12, 13, 1}};
  for (std::uint32_t v = 0; v < 12; ++v) springs.push_back({v * 5 % 12, (v + 1) * 5 % 12, 1});
  std::vector<std::uint32_t> communities(12);
  communities.insert(communities.end(), {1, 1, 2});
  const std::vector<Position> at = spring_layout(communities, springs);
  const double side = apart(at, 0, 5);
  for (std::size_t v = 0; v < 12; ++v) EXPECT_GT(apart(at, v, (v + 6) % 12), 2.5 * side) << v;
  for (std::size_t v = 0; v < at.size(); ++v) {
    for (std::size_t u = 0; u < v; ++u) EXPECT_GT(apart(at, u, v), 0.3 * side) << u << " " << v;
  }
}

TEST(SpringLayout, PartsTheCommunitiesOfACompleteGraph) {
  std::vector<std::uint32_t> communities;
  std::vector<Spring> springs;
  for (std::uint32_t v = 0; v < 12; ++v) {
    communities.push_back(v % 2);
    for (std::uint32_t u = 0; u < v; ++u) springs.push_back({u, v, u % 2 == v % 2 ? 1 : 0.4});
  }
  const std::vector<Position> at = spring_layout(communities, springs);
  for (std::size_t v = 0; v < 12; ++v) EXPECT_EQ(at[v].x * at[0].x > 0, v % 2 == 0) << v;
}

TEST(SpringLayout, TakesSpringsOfNoWeight) {
  const std::vector<Position> at =
      spring_layout(std::vector<std::uint32_t>{0, 1}, std::vector<Spring>{{0, 1, 0}});
  EXPECT_NEAR(apart(at, 0, 1), 2, 0.01);  // where 1 / r = 0.25 r
}

}  // namespace
}  // namespace hopfit
