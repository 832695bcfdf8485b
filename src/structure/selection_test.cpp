#include "structure/selection.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "structure/resample.hpp"

namespace hopfit {
namespace {

Generators terms_of(const std::vector<Neighbourhood>& found, Combine rule, double threshold,
                    const SearchRules& rules = {}) {
  return choose_terms(rank_terms(found, rules, rule), threshold, rules, found.size());
}

std::vector<Neighbourhood> star() {
  return {{{{{1}, 30}, {{2}, 20}, {{3}, 25}}}, {{{{0}, 8}}}, {{{{0}, 22}}}, {}};
}

TEST(Selection, AndTakesTheWeakerEndAndOrTheStronger) {
  EXPECT_EQ(terms_of(star(), Combine::kAnd, 5), (Generators{{0, 2}, {0, 1}}));
  EXPECT_EQ(terms_of(star(), Combine::kAnd, 10), (Generators{{0, 2}}));
  EXPECT_EQ(terms_of(star(), Combine::kOr, 23), (Generators{{0, 1}, {0, 3}}));
}

TEST(Selection, TheMeanCountsANearMiss) {
  std::vector<Neighbourhood> found = star();
  EXPECT_EQ(terms_of(found, Combine::kMean, 14), (Generators{{0, 2}, {0, 1}}));
  found[3].near_misses = {{{0}, 4}};
  EXPECT_EQ(terms_of(found, Combine::kMean, 14), (Generators{{0, 2}, {0, 1}, {0, 3}}));
}

TEST(Selection, AnIncompleteSearchHasNoVeto) {
  std::vector<Neighbourhood> found = star();
  found[3].incomplete = true;
  EXPECT_EQ(terms_of(found, Combine::kAnd, 10), (Generators{{0, 3}, {0, 2}}));
}

TEST(Selection, ATripleNeedsAllThree) {
  std::vector<Neighbourhood> found{{{{{1, 2}, 9}}}, {{{{0, 2}, 9}}}, {{{{0, 1}, 9}}}};
  EXPECT_EQ(terms_of(found, Combine::kAnd, 5), (Generators{{0, 1, 2}}));
  found[1].findings.clear();
  EXPECT_TRUE(terms_of(found, Combine::kAnd, 5).empty());
}

TEST(Selection, RequiredEdgesCountTowardsTheDegree) {
  EXPECT_EQ(terms_of(star(), Combine::kOr, 5, {.max_degree = 2, .required = {{0, 2}}}),
            (Generators{{0, 2}, {0, 1}}));
}

TEST(Selection, TheThresholdIsLenientOnlyWhereWeakTermsAbound) {
  std::vector<RankedTerm> ranked;
  const auto p_value_after = [&](std::initializer_list<double> more) {
    for (const double p : more) ranked.push_back({{}, -std::log(p)});
    return std::exp(-lfdr_threshold(ranked, 1000, 0.4));
  };
  EXPECT_NEAR(p_value_after({}), 1e-4, 1e-12);
  EXPECT_NEAR(p_value_after({1e-9, 5e-4, 6e-4}), 1e-9 + 1e-4, 1e-12);    // a gain of 0.6, against 0.4
  EXPECT_NEAR(p_value_after({6.5e-4, 7e-4, 2e-3}), 7e-4 + 4e-4, 1e-12);  // 1.3 at the fifth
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
