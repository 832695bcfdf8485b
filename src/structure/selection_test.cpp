#include "structure/selection.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include <set>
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
    return std::exp(-lfdr_threshold(ranked, FalseTerms(1000), 0.4));
  };
  EXPECT_NEAR(p_value_after({}), 2e-5, 1e-12);
  EXPECT_NEAR(p_value_after({1e-9, 5e-4, 6e-4}), 1e-9 + 1e-4, 1e-12);    // a gain of 0.6, against 0.4
  EXPECT_NEAR(p_value_after({6.5e-4, 7e-4, 2e-3}), 7e-4 + 4e-4, 1e-12);  // 1.3 at the fifth
}

TEST(Selection, NoiseRaisesTheDemandButNeverLowersIt) {
  const auto demand_after = [](int count, double scale) {
    std::vector<double> evidence(std::size_t{10} *
                                 count);  // the quantiles of an exponential tail above 5, from 10 copies
    for (int i = 0; i < 10 * count; ++i) evidence[i] = 5 - scale * std::log((i + 0.5) / (10 * count));
    FalseTerms by_chance(1000);
    by_chance.measure(evidence, 10, 5);
    EXPECT_NEAR(by_chance.count(by_chance.evidence(0.1)), 0.1, 1e-12);
    return by_chance.evidence(0.1);
  };
  EXPECT_NEAR(demand_after(100, 1.5), 5 + 1.5 * std::log(100 / 0.1), 0.3);
  EXPECT_EQ(demand_after(1, 1), std::log(1000 / 0.1));
}

Columns row_numbers(std::size_t rows) {
  std::vector<Level> numbers(rows);
  std::iota(numbers.begin(), numbers.end(), 0);
  Columns columns(rows);
  columns.add(rows, numbers);
  return columns;
}

TEST(Resample, ThinsCountsWithoutReplacement) {
  constexpr int kDraws = 2000;
  double sum = 0;
  double squares = 0;
  for (int seed = 0; seed < kDraws; ++seed) {
    const Subsample half = draw_share(row_numbers(3), {{0, 60, 100}, {}}, 0.5, seed);
    ASSERT_EQ(half.columns.unpack(0), (std::vector<Level>{1, 2}));
    sum += half.weights.counts[0];
    squares += std::pow(half.weights.counts[0] - 30, 2);
  }
  EXPECT_NEAR(sum / kDraws, 30, 0.3);
  EXPECT_NEAR(squares / kDraws, 60 * 0.25, 1.5);
}

TEST(Resample, TakesWholeClustersFromEachStratum) {
  const RowWeights weights{{}, {}, {0, 1, 2, 3, 0, 1, 2, 3}, {0, 0, 1, 1, 0, 0, 1, 1}};
  std::set<std::vector<Level>> drawn;
  for (int seed = 0; seed < 50; ++seed) {
    const Subsample half = draw_share(row_numbers(8), weights, 0.5, seed);
    ASSERT_EQ(half.weights.clusters, (std::vector<std::uint32_t>{0, 1, 0, 1}));
    drawn.insert(half.columns.unpack(0));
  }
  EXPECT_EQ(drawn, (std::set<std::vector<Level>>{{0, 2, 4, 6}, {0, 3, 4, 7}, {1, 2, 5, 6}, {1, 3, 5, 7}}));
}

TEST(Evidence, HasFTailsWhereTheScaleIsEstimated) {  // from R's pf()
  EXPECT_NEAR(evidence_of(25, 1, 19), 9.4397567, 1e-6);
  EXPECT_NEAR(evidence_of(60, 25, 11), 2.7278199, 1e-6);
  EXPECT_NEAR(evidence_of(3000, 4, 2000), 909.8921369, 0.01);
}

}  // namespace
}  // namespace hopfit
