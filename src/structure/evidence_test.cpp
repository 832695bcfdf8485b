#include "structure/evidence.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>

namespace hopfit {
namespace {

TEST(Evidence, MatchesR) {
  // The statistic, its degrees of freedom, and -pchisq(x, df, lower.tail = FALSE, log.p = TRUE).
  constexpr std::array<double, 3> kCases[] = {
      {0.01, 1, 0.08300741217},  {3.84, 1, 2.994862227},     {20, 2, 10},
      {999, 1, 503.1801673},     {1001, 1, 504.1811653},     {1e+06, 25, 499867.8271},
      {7, 3, 2.632509995},       {50, 9, 16.04369511},       {12, 25, 0.01352320884},
      {3000, 2401, 35.20827018}, {2500, 2500, 0.7006981789}, {100, 400, 2.024759015e-57},
  };
  for (const auto& [x, df, expected] : kCases)
    EXPECT_NEAR(evidence_of(x, df), expected, 1e-7 * (1 + expected)) << x << " " << df;
}

TEST(Evidence, TakesAnyDegreesOfFreedom) {
  // So many make the distribution normal, with variance 2 df.
  for (const double df : {1e8, 1e12, 1e18}) {
    EXPECT_NEAR(evidence_of(df, df), std::log(2), 1e-3);
    EXPECT_NEAR(evidence_of(df + 3 * std::sqrt(2 * df), df), 6.6077, 1e-2);
    EXPECT_NEAR(evidence_of(2 * df, df) / df, (1 - std::log(2)) / 2, 1e-6);
    EXPECT_EQ(evidence_of(1e-9, df), 0);
  }
}

TEST(Evidence, IsZeroForNothing) {
  EXPECT_EQ(evidence_of(0, 3), 0);
  EXPECT_EQ(evidence_of(5, 0), 0);
  EXPECT_EQ(evidence_of(NAN, 1), 0);
}

TEST(Evidence, ChargesForTheChoiceOfTest) {
  EXPECT_DOUBLE_EQ((TermTest{30, 25, 20}.evidence()), evidence_of(20, 1) - std::log(2));
  EXPECT_DOUBLE_EQ((TermTest{90, 25, 1}.evidence()), evidence_of(90, 25) - std::log(2));
  EXPECT_DOUBLE_EQ((TermTest{30, 25}.evidence()), evidence_of(30, 25));
}

}  // namespace
}  // namespace hopfit
