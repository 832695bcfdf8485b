#include "data/marginal_table.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "data/margins.hpp"

namespace hopfit {
namespace {

// A star whose centre, variable 0, is the interior.
void expect_plain_counts(std::size_t rows, VariableId leaves, std::uint32_t most_levels, bool weighted) {
  std::mt19937 random(rows + leaves);
  std::vector<std::uint32_t> levels;
  std::vector<std::vector<Level>> values(leaves + 1, std::vector<Level>(rows));
  Generators edges;
  Columns columns(rows);
  for (VariableId v = 0; v <= leaves; ++v) {
    levels.push_back(2 + random() % (most_levels - 1));
    for (Level& value : values[v]) value = random() % leaves < 3 ? random() % levels[v] : 0;
    columns.add(levels[v], values[v]);
    edges.push_back({0, v});
  }
  RowWeights weights;
  while (weighted && weights.counts.size() < rows) weights.counts.push_back(random() % 3 * 5e9);
  const TermSet terms = TermSet::generated_by(levels, edges);
  std::vector<bool> interior(leaves + 1);
  interior[0] = true;
  MarginalTable table;
  Tabulator().tabulate(terms, Graph(terms), interior, {&columns[0], columns.size()}, Weighting(rows, weights),
                       table);

  std::map<std::vector<Level>, double> patterns;
  std::vector<double> margins(terms.parameter_count() + 1);
  for (std::size_t row = 0; row < rows; ++row) {
    const double weight = weighted ? weights.counts[row] : 1;
    std::vector<Level> pattern;
    for (VariableId v = 1; v <= leaves; ++v) pattern.push_back(values[v][row]);
    if (weight > 0) patterns[pattern] += weight;
    margins.back() += weight;
    for (TermId t = 0; t < terms.size(); ++t) {
      const Level at[] = {values[terms[t].front()][row], values[terms[t].back()][row]};
      if (at[0] > 0 && at[1] > 0) margins[terms.parameter_at(t, at)] += weight;
    }
  }
  EXPECT_EQ(table.counts.margins, margins);
  EXPECT_LE(3 * table.pattern_count, 4 * patterns.size());
  std::vector<Column> stored;
  table.pattern_columns(terms, interior, stored);
  for (std::size_t p = 0; p < table.pattern_count; ++p) {
    std::vector<Level> pattern;
    for (VariableId v = 1; v <= leaves; ++v) pattern.push_back(stored[v].at(p));
    ASSERT_EQ(table.counts.patterns[p], std::exchange(patterns[pattern], 0));
  }
  for (const auto& [pattern, count] : patterns) ASSERT_EQ(count, 0);
}

TEST(MarginalTable, MatchesPlainCountingAtEveryWidth) {
  for (const bool weighted : {false, true}) {
    for (const VariableId leaves : {1, 4, 7, 12, 17, 70}) {
      expect_plain_counts(63, leaves, 2, weighted);
      expect_plain_counts(513, leaves, 6, weighted);
    }
    for (const VariableId leaves : {3, 18}) expect_plain_counts(16400, leaves, 2, weighted);
  }
}

TEST(ObservedMargin, SkipsRowsWithAMissingValue) {
  Columns columns(5);
  columns.add(3, std::vector<Level>{0, 2, kMissingLevel, 2, 0});
  columns.add(2, std::vector<Level>{0, 1, 0, 1, kMissingLevel});
  EXPECT_EQ(observed_margin({&columns[0], 2}, Weighting(5, {{1, 2, 4, 8, 16}, {}})),
            (std::vector<double>{1, 0, 0, 0, 0, 10}));
}

TEST(ObservedMargin, CountsALargeTableLikeAPlainLoop) {
  constexpr std::size_t kRows = 9000;
  std::mt19937 random(1);
  std::vector<Level> first(kRows), second(kRows);
  std::vector<double> counts(kRows), expected(std::size_t{30} * 17);
  for (std::size_t row = 0; row < kRows; ++row) {
    first[row] = random() % 30;
    second[row] = row % 9 == 0 ? kMissingLevel : random() % 17;
    counts[row] = static_cast<double>(random() % 4);
    if (row % 9 != 0) expected[first[row] * 17 + second[row]] += counts[row];
  }
  Columns columns(kRows);
  columns.add(30, first);
  columns.add(1, std::vector<Level>(kRows));
  columns.add(17, second);
  EXPECT_EQ(observed_margin({&columns[0], 3}, Weighting(kRows, {counts, {}})), expected);
}

TEST(Weighting, SurveyWeightsSumToTheEffectiveSampleSize) {
  const Weighting weighting(3, {{}, {10, 30, 0}});
  EXPECT_DOUBLE_EQ(weighting.weights[0] + weighting.weights[1], 40.0 * 40 / (100 + 900));
  EXPECT_EQ(weighting.observations, 2);
  EXPECT_TRUE(Weighting(2, {{}, {7, 7}}).weights.empty());
}

}  // namespace
}  // namespace hopfit
