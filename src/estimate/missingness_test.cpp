#include "estimate/missingness.hpp"

#include <gtest/gtest.h>

#include <functional>

#include "testing/local_fit.hpp"

namespace hopfit::testing {
namespace {

constexpr VariableId kChainLength = 40;
using HoleRule =
    std::function<void(const std::vector<Level>& values, std::vector<Level>& row, std::mt19937&)>;

bool by_chance(double chance, std::mt19937& random) { return std::bernoulli_distribution(chance)(random); }

// Each variable of a chain mostly copies the one before, and level 2 is rare.
std::optional<MissingnessCause> cause_in_chain(unsigned seed, const HoleRule& punch, double count = 1) {
  std::mt19937 random(seed);
  Generators edges;
  for (VariableId v = 1; v < kChainLength; ++v) edges.push_back({v - 1, v});
  const Distribution model = random_model(std::vector<std::uint32_t>(kChainLength, 3), edges, 0, 1);
  Rows rows(600);
  for (auto& row : rows) {
    std::vector<Level> values;
    while (values.size() < kChainLength) {
      const Level fresh = by_chance(0.01, random) ? 2 : random() % 2;
      values.push_back(!values.empty() && by_chance(0.5, random) ? values.back() : fresh);
    }
    punch(values, row = values, random);
  }
  const LocalProblem problem(model, rows, {std::vector(rows.size(), count), {}}, {});
  return find_missingness_cause(problem.data, problem.graph, problem.weighting, problem.summary.has_missing);
}

int alarms_in(unsigned trials, const HoleRule& punch, double count = 1) {
  int alarms = 0;
  for (unsigned seed = 0; seed < trials; ++seed) alarms += cause_in_chain(seed, punch, count) ? 1 : 0;
  return alarms;
}

// Each value is lost with this chance, or `tilt` times more or less of it by the value before.
HoleRule scattered(double chance, double tilt) {
  return [=](const std::vector<Level>& values, std::vector<Level>& row, std::mt19937& random) {
    for (VariableId v = 1; v < kChainLength; ++v) {
      if (by_chance(chance * (values[v - 1] == 1 ? 1 + tilt : 1 - tilt), random)) row[v] = kMissingLevel;
    }
  };
}

TEST(Missingness, PureChanceSeldomRaisesAnAlarm) {
  const HoleRule whole_pages = [](const std::vector<Level>&, std::vector<Level>& row, std::mt19937& random) {
    for (const int first : {0, 20})
      std::fill_n(row.begin() + first, by_chance(0.1, random) ? 12 : 0, kMissingLevel);
  };
  for (const HoleRule& punch : {scattered(0.003, 0), scattered(0.1, 0), whole_pages})
    EXPECT_LE(alarms_in(60, punch), 4);
}

TEST(Missingness, NamesTheOneCause) {
  const auto cause = cause_in_chain(1, [](const auto& values, auto& row, std::mt19937& random) {
    if (values[17] == 1 && by_chance(0.2, random)) row[20] = kMissingLevel;
  });
  ASSERT_TRUE(cause);
  EXPECT_EQ(cause.value().incomplete, 20);
  EXPECT_EQ(cause.value().cause, 17);
}

// Each pair's z is about 1.5, where one alone would need 4.2.
TEST(Missingness, PoolsWeakDependenceInManyColumns) { EXPECT_GE(alarms_in(20, scattered(0.1, 0.2)), 16); }

TEST(Missingness, ARowIsAsManyObservationsAsItCounts) { EXPECT_EQ(alarms_in(5, scattered(0.1, 0), 100), 5); }

}  // namespace
}  // namespace hopfit::testing
