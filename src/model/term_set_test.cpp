#include "model/term_set.hpp"

#include <gtest/gtest.h>

#include "hopfit/error.hpp"
#include "model/coding.hpp"
#include "model/graph.hpp"

namespace hopfit {
namespace {

TEST(TermSet, ClosesGeneratorsUnderSubsetsAndDropsConstants) {
  const TermSet terms = TermSet::generated_by({2, 3, 4, 1, 2}, {{2, 0, 1}, {1, 0}, {3, 2}});
  const Generators expected{{0}, {1}, {2}, {4}, {0, 1}, {0, 2}, {1, 2}, {0, 1, 2}};
  ASSERT_EQ(terms.size(), expected.size());
  for (TermId t = 0; t < terms.size(); ++t) EXPECT_EQ(terms.find(expected[t]), t);
  EXPECT_EQ(terms.parameter_count(), 2U * 3 * 4 - 1 + 1);
  EXPECT_EQ(terms.without(7, 1), 5U);
  EXPECT_TRUE(terms.is_generator(3) && terms.is_generator(7) && !terms.is_generator(4));
}

TEST(TermSet, APairwiseModelKnowsItsFacetsAndComponents) {
  const TermSet terms = TermSet::generated_by({2, 3, 1, 2, 2, 2}, {{4, 1}, {0, 3}, {1, 2}, {0, 3}});
  const Generators expected{{0}, {1}, {3}, {4}, {5}, {0, 3}, {1, 4}};
  ASSERT_EQ(terms.size(), expected.size());
  for (TermId t = 0; t < terms.size(); ++t) {
    EXPECT_EQ(terms.find(expected[t]), t);
    EXPECT_EQ(terms.is_generator(t), t >= 4);
  }
  EXPECT_EQ(terms.without(6, 0), 3U);
  EXPECT_EQ(terms.without(6, 1), 1U);
  EXPECT_EQ(terms.without(2, 0), kNoTerm);
  EXPECT_EQ(Graph(terms).components(), (Generators{{0, 3}, {1, 4}, {2}, {5}}));
}

TEST(LevelNames, EditingACopyLeavesTheOriginal) {
  const LevelNames original{"no", "yes"};
  LevelNames copy = original;
  EXPECT_EQ(&copy[0], &original[0]);
  copy.push_back("maybe");
  EXPECT_EQ(original, (LevelNames{"no", "yes"}));
  EXPECT_EQ(copy, (LevelNames{"no", "yes", "maybe"}));
}

TEST(TermSet, RefusesAHugeTermAtOnce) {
  EXPECT_THROW(TermSet::generated_by({900, 900, 900, 900}, {{0, 1, 2, 3}}), InputError);
}

TEST(Coding, CentringKeepsTheFunctionUpToAConstant) {
  const TermSet terms = TermSet::generated_by({2, 3, 2}, {{0, 1, 2}});
  const Frequencies frequencies{{0.3, 0.7}, {0.5, 0.1, 0.4}, {0.9, 0.1}};
  std::vector<double> baseline;
  while (baseline.size() < terms.parameter_count())
    baseline.push_back(static_cast<double>(baseline.size() * 7 % 5) - 1.5);
  std::vector<double> centred = baseline;
  centre(terms, frequencies, centred);
  const auto difference = [&](const std::vector<int>& state) {
    double sum = 0;
    std::vector<Level> at(3);
    for (TermId t = 0; t < terms.size(); ++t) {
      for (std::size_t j = terms.offset(t); j < terms.offset(t + 1); ++j) {
        terms.parameter_levels(t, j - terms.offset(t), at);
        double plain = baseline[j];
        double shifted = centred[j];
        for (std::size_t i = 0; i < terms[t].size(); ++i) {
          const double indicator = state[terms[t][i]] == at[i] ? 1 : 0;
          plain *= indicator;
          shifted *= indicator - frequencies[terms[t][i]][at[i]];
        }
        sum += plain - shifted;
      }
    }
    return sum;
  };
  for (int cell = 1; cell < 12; ++cell)
    EXPECT_NEAR(difference({cell % 2, cell / 2 % 3, cell / 6}), difference({0, 0, 0}), 1e-12);
  uncentre(terms, frequencies, centred);
  for (std::size_t j = 0; j < baseline.size(); ++j) EXPECT_NEAR(centred[j], baseline[j], 1e-12);
}

TEST(Graph, FindsCliquesAndComponents) {
  const Graph graph(7, Generators{{0, 1, 2, 3}, {3, 4}, {6, 5}});
  const std::vector<std::uint32_t> levels(7, 2);
  EXPECT_EQ(TermSet::generated_by(levels, graph.cliques(2)).size(), 7U + 8);
  EXPECT_EQ(TermSet::generated_by(levels, graph.cliques(3)).size(), 7U + 8 + 4);
  EXPECT_EQ(TermSet::generated_by(levels, graph.cliques(SIZE_MAX)).size(), 7U + 8 + 4 + 1);
  EXPECT_EQ(graph.components(), (Ragged<VariableId>{{0, 1, 2, 3, 4}, {5, 6}}));
}

TEST(Graph, BuildsLatticesOfAnyDimension) {
  EXPECT_EQ(lattice_edges(parse_lattice("2x3"), false),
            (Generators{{0, 1}, {0, 3}, {1, 2}, {1, 4}, {2, 5}, {3, 4}, {4, 5}}));
  EXPECT_EQ(Graph(60, lattice_edges(parse_lattice("3x4x5"), true)).edge_count(), 180U);
  EXPECT_EQ(lattice_edges(parse_lattice("2x1"), true).size(), 1U);
  for (const char* bad : {"", "4x", "0x3", "4by4", "100000x100000"})
    EXPECT_THROW(parse_lattice(bad), InputError);
}

}  // namespace
}  // namespace hopfit
