#include "io/models/uai.hpp"

#include <gmock/gmock.h>

#include "hopfit/error.hpp"
#include "io/file/text_input.hpp"
#include "model/graph.hpp"
#include "testing/enumerated_model.hpp"
#include "testing/temp_folder.hpp"

namespace hopfit {
namespace {

// f(2, 0) = [[1, 2], [3, 0], [5, 6]], a constant variable, a repeated scope and an empty one.
constexpr std::string_view kUaiNetwork =
    "c a comment\nMARKOV\n3 # variables\n2\t1 3\r\n4\n2 2 0\n2 0 1\n2 0 2\n0\n"
    "6 1 2 3 0 5 6\n2 .5 2e0\n6 1 1 1 1 1 7\n1 10";

auto refuses_uai(const std::string& text) {
  return ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(text));
}

TEST(Uai, ReadsTablesWithTheLastVariableOfTheScopeFastest) {
  const Distribution model = parse_uai(kUaiNetwork, "m.uai");
  const auto weight = [&](Level a, Level c) { return std::exp(testing::log_weight(model, {a, 0, c})); };
  EXPECT_NEAR(weight(0, 1), 3 * 0.5 * 10, 1e-12);
  EXPECT_NEAR(weight(1, 0), 2 * 2 * 10, 1e-12);
  EXPECT_NEAR(weight(1, 2), 6 * 2 * 7 * 10, 1e-10);
  EXPECT_EQ(weight(1, 1), 0);
}

TEST(Uai, RoundTripsWithoutExponents) {
  const testing::TempFolder folder;
  for (unsigned seed = 0; seed < 4; ++seed) {
    Distribution model = testing::random_model({2, 3, 1, 4, 2, 2}, {{0, 1, 3}, {3, 4}}, 1 + 10 * seed, seed);
    if (seed > 1) model.impossible = {{{0, 4}, {1}}, {{3, 4}, {0, 7}}};
    write_uai(model, folder.path() / "m.uai");
    const std::string text = read_text(folder.path() / "m.uai");
    EXPECT_EQ(text.find('e'), std::string::npos);
    const testing::Enumeration before(model);
    const testing::Enumeration after(parse_uai(text, "m.uai"));
    EXPECT_NEAR(after.log_z, before.log_z, 1e-10);
    EXPECT_THAT(after.probabilities,
                ::testing::Pointwise(::testing::DoubleNear(1e-12), before.probabilities));
  }
}

TEST(Uai, NamesTheLineOfAFault) {
  const auto parse = [](const char* text) { return [text] { parse_uai(text, "m.uai"); }; };
  EXPECT_THAT(parse("a,b\n0,1\n"), refuses_uai("m.uai, line 1: expected MARKOV"));
  EXPECT_THAT(parse("MARKOV\n99999999999\n"), refuses_uai("line 2: expected the number of variables"));
  EXPECT_THAT(parse("MARKOV 2 2 2 1\n2 1 1"), refuses_uai("line 2: a scope lists variable 1 twice"));
  EXPECT_THAT(parse("MARKOV 1 2 1 1 0\n\n3 1 1 1"),
              refuses_uai("line 3: expected the table's number of cells, which is 2"));
  EXPECT_THAT(parse("MARKOV 1 2 1 1 0 2 -0.1 1"), refuses_uai("not a logarithm"));
  EXPECT_THAT(parse("MARKOV 1 2 1 1 0 2 1"), refuses_uai("the end of the file"));
  EXPECT_THAT(parse("MARKOV 1 2 1 1 0 2 1 1 1"), refuses_uai("nothing after the last table"));
}

TEST(Uai, TablesMustDescribeADistribution) {
  const auto parse = [](const char* text) { return [text] { parse_uai(text, "m.uai"); }; };
  EXPECT_THAT(parse("BAYES 2 2 2 2 1 0 2 0 1\n2 .9 .1\n4 .8 .2\n.4 .5"),
              refuses_uai("line 4: a row of table 2"));
  EXPECT_NO_THROW(parse("BAYES 2 2 3 2 1 0 2 0 1 2 1 0 6 .333 .333 .333 0 0 1")());
  EXPECT_THAT(parse("MARKOV 2 2 2 2 1 0 1 1 2 1 0\n2 0 0"), refuses_uai("line 2: table 2 has only zeros"));
}

TEST(Uai, EveryWrittenVariableHasAnEdge) {
  const testing::TempFolder folder;
  write_uai(testing::random_model({2, 3, 2, 2, 4}, {{2, 3}}, 1, 1), folder.path() / "m.uai");
  const Graph graph(parse_uai(read_text(folder.path() / "m.uai"), "m.uai").terms);
  for (VariableId v = 0; v < 5; ++v) EXPECT_GT(graph.degree(v), 0) << v;
  EXPECT_EQ(graph.edge_count(), 3);
}

TEST(Uai, DamagedFilesAreRefusedOrGiveFiniteParameters) {
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::string text(kUaiNetwork);
    text[random() % text.size()] = std::string_view("0123459 \n#-e.")[random() % 13];
    try {
      for (const double parameter : parse_uai(text, "m.uai").parameters)
        ASSERT_TRUE(std::isfinite(parameter)) << text;
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 300);
}

TEST(Uai, ReadsEvidenceInBothLayouts) {
  const TermSet terms = TermSet::generated_by({2, 3, 2}, {});
  const auto parse = [&](const char* text) { return parse_uai_evidence(text, "m.evid", terms); };
  const std::vector<Level> expected{kMissingLevel, 2, 0};
  EXPECT_EQ(parse("2 2 0 1 2"), expected);
  EXPECT_EQ(parse("1\n2\n2 0\n1 2\n"), expected);
  EXPECT_EQ(parse("1 1 2")[1], 2);
  EXPECT_EQ(parse("2\n2 0\n1 2\n"), expected);
  EXPECT_EQ(parse("1\n0\n"), std::vector(3, kMissingLevel));
  EXPECT_EQ(parse("2 1 0 1 0")[1], 0);
  EXPECT_THAT([&] { parse("0\n1 1"); }, refuses_uai("line 2: expected nothing after"));
  EXPECT_THAT([&] { parse("2\n1 1 2\n0\n"); }, refuses_uai("line 1: this number may count samples"));
  EXPECT_THAT([&] { parse("1 0 2"); }, refuses_uai("a level of variable 0"));
  EXPECT_THAT([&] { parse("2 0 0 0 1"); }, refuses_uai("two levels"));
}

}  // namespace
}  // namespace hopfit
