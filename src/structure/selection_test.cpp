#include "structure/selection.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "structure/resample.hpp"

namespace hopfit {
namespace {

Generators terms_of(const std::vector<Neighbourhood>& found, bool by_and, double threshold, const SearchRules& rules = {}) {
  return choose_terms(rank_terms(found, rules, by_and), threshold, rules, found.size());
}

std::vector<Neighbourhood> star() {
  return {{{{{1}, 30}, {{2}, 20}, {{3}, 25}}}, {{{{0}, 8}}}, {{{{0}, 22}}}, {}};
}

TEST(Selection, AndTakesTheWeakerEndAndOrTheStronger) {
  EXPECT_EQ(terms_of(star(), true, 5), (Generators{{0, 2}, {0, 1}}));
  EXPECT_EQ(terms_of(star(), true, 10), (Generators{{0, 2}}));
  EXPECT_EQ(terms_of(star(), false, 23), (Generators{{0, 1}, {0, 3}}));
}

TEST(Selection, AnIncompleteSearchHasNoVeto) {
  std::vector<Neighbourhood> found = star();
  found[3].incomplete = true;
  EXPECT_EQ(terms_of(found, true, 10), (Generators{{0, 3}, {0, 2}}));
}

TEST(Selection, ATripleNeedsAllThree) {
  std::vector<Neighbourhood> found{{{{{1, 2}, 9}}}, {{{{0, 2}, 9}}}, {{{{0, 1}, 9}}}};
  EXPECT_EQ(terms_of(found, true, 5), (Generators{{0, 1, 2}}));
  found[1].findings.clear();
  EXPECT_TRUE(terms_of(found, true, 5).empty());
}

TEST(Selection, RequiredEdgesCountTowardsTheDegree) {
  EXPECT_EQ(terms_of(star(), false, 5, {.max_degree = 2, .required = {{0, 2}}}), (Generators{{0, 2}, {0, 1}}));
}

TEST(Selection, TheThresholdFollowsTheSupportLine) {
  std::vector<RankedTerm> ranked;
  for (const double p : {1e-9, 5e-4, 5.5e-4, 9e-4}) ranked.push_back({{}, -std::log(p)});
  // With 1000 tests the gains are 0.2, -0.1, 0.05 and -0.1 at 0.2, and 0.3, 0.1, 0.35 and 0.3 at 0.3.
  EXPECT_NEAR(std::exp(-lfdr_threshold(ranked, 1000, 0.2)), 1e-9 + 2e-4, 1e-12);
  EXPECT_NEAR(std::exp(-lfdr_threshold(ranked, 1000, 0.3)), 5.5e-4 + 3e-4, 1e-12);
  EXPECT_NEAR(std::exp(-lfdr_threshold({}, 1000, 0.2)), 2e-4, 1e-12);
}

TEST(Resample, IsMultinomial) {
  constexpr int kDraws = 2000;
  const RowWeights weights{{30, 0, 60, 7, 10}, {1, 1, 2, 0, 1}};
  double sum = 0;
  double squares = 0;
  for (int seed = 0; seed < kDraws; ++seed) {
    const std::vector<double> counts = resample(5, weights, seed).counts;
    ASSERT_EQ(std::accumulate(counts.begin(), counts.end(), 0.0), 100);
    ASSERT_EQ(counts[1] + counts[3], 0);
    sum += counts[2];
    squares += std::pow(counts[2] - 60, 2);
  }
  EXPECT_NEAR(sum / kDraws, 60, 0.5);
  EXPECT_NEAR(squares / kDraws, 100 * 0.6 * 0.4, 3);
}

}  // namespace
}  // namespace hopfit
