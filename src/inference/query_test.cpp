#include "inference/query.hpp"
#include "inference/missing/completion.hpp"

#include <gtest/gtest.h>

#include "hopfit/error.hpp"
#include "inference/belief_propagation.hpp"
#include "inference/score.hpp"
#include "model/graph.hpp"
#include "testing/enumerated_model.hpp"

namespace hopfit {
namespace {

using testing::Enumeration;
using testing::random_model;
constexpr Level kFree = kMissingLevel;

Distribution loopy_model(unsigned seed) {
  Distribution model = random_model({2, 3, 1, 2, 4, 2, 3}, {{0, 1, 3}, {3, 4}, {1, 4, 5}, {0, 5}}, 1.5, seed);
  if (seed % 2 == 1) model.impossible = {{{0, 4}, {0, 5}}, {{3, 4}, {2}}, {{6}, {0}}};
  model.log_scale = seed;
  return model;
}

double largest_marginal_error(const Frequencies& marginals, const Enumeration& truth) {
  double error = 0;
  for (VariableId v = 0; v < marginals.size(); ++v) {
    for (std::size_t l = 0; l < marginals[v].size(); ++l)
      error = std::max(error, std::abs(marginals[v][l] - truth.marginal(v, l)));
  }
  return error;
}

std::vector<Level> mode_of(const Enumeration& truth) {
  return truth.states[std::ranges::max_element(truth.probabilities) - truth.probabilities.begin()];
}

Columns columns_of_rows(const Distribution& model, const std::vector<std::vector<Level>>& rows) {
  Columns columns(rows.size());
  for (VariableId v = 0; v < model.variables.size(); ++v) {
    std::vector<Level> values(rows.size());
    std::ranges::transform(rows, values.begin(), [&](const auto& row) { return row[v]; });
    columns.add(model.terms.levels(v), values);
  }
  return columns;
}

double enumerated_pseudo_log(const Distribution& model, std::vector<Level> row) {
  double sum = 0;
  for (VariableId v = 0; v < row.size(); ++v) {
    const Level level = std::exchange(row[v], kFree);
    if (level != kFree) sum += std::log(Enumeration(model, row).marginal(v, level));
    row[v] = level;
  }
  return sum;
}

TEST(Query, ExactAnswersMatchEnumeration) {
  const std::vector<std::vector<Level>> evidences{
      {}, {kFree, 2, kFree, 1, kFree, kFree, kFree}, {1, 1, 0, 1, 3, 0, 2}};
  for (unsigned seed = 0; seed < 6; ++seed) {
    const Distribution model = loopy_model(seed);
    const auto& evidence = evidences[seed / 2];
    const Enumeration truth(model, evidence);
    const Answer found = answer(model, {.evidence = evidence, .most_probable = true, .max_cells = 1e6});
    EXPECT_EQ(found.source, Answer::Source::kJunctionTree);
    EXPECT_NEAR(found.log_z.value(), truth.log_z, 1e-11);
    EXPECT_LT(largest_marginal_error(found.marginals, truth), 1e-12);
    EXPECT_EQ(found.state, mode_of(truth));
    EXPECT_NEAR(found.state_log_weight, testing::log_weight(model, found.state), 1e-11);
  }
}

TEST(Query, StaysExactWherePlainProductsUnderflow) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    Distribution model = loopy_model(seed);
    for (double& parameter : model.parameters) parameter *= 2000;
    model.parameters[model.terms.offset(5) + 1] = model.parameters[model.terms.offset(5)] + 1;
    const Enumeration truth(model);
    const Answer found = answer(model, {.evidence = {}, .max_cells = 1e6});
    EXPECT_NEAR(found.log_z.value(), truth.log_z, 1e-8);
    EXPECT_LT(largest_marginal_error(found.marginals, truth), 1e-9);
  }
}

// Tables of many blocks, which no model small enough to enumerate has.
TEST(Query, ALargeTreeSumsAsItsHalvesDo) {
  const Distribution model = random_model(std::vector<std::uint32_t>(14 * 16, 2),
                                          lattice_edges(std::array<std::size_t, 2>{16, 14}, false), 1, 1);
  const Answer whole = answer(model, {.evidence = {}, .max_cells = 1e8});
  const Factors factors = to_factors(model);
  const ExactInference exact(factors, 1e8);
  ASSERT_GT(exact.cells(), 1e6);
  EXPECT_NEAR(exact.log_z(), *whole.log_z, 1e-10);
  std::vector<Level> evidence(14 * 16, kFree);
  for (const Level level : {0, 1}) {
    evidence[100] = level;
    const double log_z = *answer(model, {.evidence = evidence, .max_cells = 1e8}).log_z;
    EXPECT_NEAR(std::exp(log_z - *whole.log_z), whole.marginals[100][level], 1e-12);
  }
}

TEST(Query, RefusesImpossibleEvidence) {
  Distribution model = random_model({2, 2, 2}, {{0, 1}, {1, 2}}, 1, 1);
  model.impossible = {{{0, 1}, {0}}, {{1, 2}, {2}}};
  EXPECT_THROW(answer(model, {.evidence = {0, kFree, 0}, .max_cells = 1e6}), InputError);
  EXPECT_THROW(answer(model, {.evidence = {0, kFree, 0}, .max_cells = 0}), InputError);
}

TEST(Query, ApproximateAnswersAreWithinTheirStatedError) {
  for (unsigned seed = 0; seed < 2; ++seed) {
    const Distribution model = loopy_model(seed);
    const std::vector<Level> evidence{kFree, kFree, kFree, kFree, kFree, 1, kFree};
    const Enumeration truth(model, evidence);
    const Answer found = answer(model, {.evidence = evidence, .most_probable = true, .max_cells = 0});
    EXPECT_NE(found.source, Answer::Source::kJunctionTree);
    EXPECT_LT(largest_marginal_error(found.marginals, truth), 5 * found.std_error);
    EXPECT_NEAR(found.log_z.value(), truth.log_z, 0.02);
    EXPECT_EQ(found.state, mode_of(truth));
  }
}

TEST(Query, OverrulesBeliefPropagationThatConvergesToOneMode) {
  Distribution model = random_model(std::vector<std::uint32_t>(9, 2),
                                    lattice_edges(std::vector<std::size_t>{3, 3}, true), 0.1, 1);
  std::fill(model.parameters.begin() + 9, model.parameters.end(), 8);
  uncentre(model.terms, uniform_frequencies(model.terms), model.parameters);
  const Enumeration truth(model);
  const LoopyBeliefs loopy = propagate_beliefs(to_factors(model));
  ASSERT_TRUE(loopy.converged);
  ASSERT_GT(largest_marginal_error(loopy.of_variables, truth), 0.3);
  const Answer found = answer(model, {.evidence = {}, .max_cells = 0});
  EXPECT_EQ(found.source, Answer::Source::kSampling);
  EXPECT_LT(largest_marginal_error(found.marginals, truth), 0.08);
}

TEST(BeliefPropagation, IsExactOnATreeOfFactors) {
  Distribution model = random_model({2, 3, 2, 4, 2, 3}, {{0, 1, 2}, {2, 3}, {2, 4}}, 2, 4);
  model.impossible = {{{2, 3}, {1, 4}}};
  const Enumeration truth(model);
  const LoopyBeliefs loopy = propagate_beliefs(to_factors(model));
  EXPECT_TRUE(loopy.converged);
  EXPECT_NEAR(loopy.log_z, truth.log_z, 1e-9);
  EXPECT_LT(largest_marginal_error(loopy.of_variables, truth), 1e-9);
}

TEST(Score, MatchesEnumerationOnCompleteRows) {
  for (const Distribution& model :
       {loopy_model(0), loopy_model(1), random_model({20, 2, 3}, {{0, 1}, {0, 2}}, 9, 1)}) {
    const Enumeration truth(model);
    const RowScores scores = score_rows(model, columns_of_rows(model, truth.states), 1e6, 1);
    for (std::size_t s = 0; s < truth.states.size(); ++s) {
      if (truth.probabilities[s] == 0) {
        EXPECT_EQ(scores.log_likelihood[s], -HUGE_VAL);
        EXPECT_EQ(scores.pseudo_log_likelihood[s], -HUGE_VAL);
      } else {
        EXPECT_NEAR(scores.log_likelihood[s], std::log(truth.probabilities[s]), 1e-10);
        EXPECT_NEAR(scores.pseudo_log_likelihood[s], enumerated_pseudo_log(model, truth.states[s]), 1e-10);
      }
    }
  }
}

// Every pattern of missing values, with the other values from the model's likeliest state.
std::vector<std::vector<Level>> rows_with_all_gaps(const Distribution& model) {
  std::vector<std::vector<Level>> rows(1U << model.variables.size(), mode_of(Enumeration(model)));
  for (std::size_t pattern = 0; pattern < rows.size(); ++pattern) {
    for (VariableId v = 0; v < rows[0].size(); ++v) {
      if ((pattern >> v & 1) != 0) rows[pattern][v] = kFree;
    }
  }
  return rows;
}

// A ring of binary variables, in which the given pairs nearly copy each other.
Distribution ring_with_copies(VariableId size, const Generators& copies) {
  Distribution model = random_model(std::vector<std::uint32_t>(size, 2),
                                    lattice_edges(std::array{std::size_t{size}}, true), 0.5, 1);
  for (std::size_t i = 0; i < copies.size(); ++i) {
    model.parameters[model.terms.offset(model.terms.find(copies[i]))] += 24;
    for (const VariableId v : copies[i]) model.parameters[v] -= 12;
  }
  return model;
}

TEST(Score, SumsOverMissingValuesExactly) {
  const Generators ring{{0, 1}, {1, 2}, {2, 3}, {0, 3}};
  for (const Distribution& model :
       {loopy_model(0), loopy_model(1), ring_with_copies(6, {{0, 1}, {3, 4}}),
        random_model({2, 3, 2, 3}, ring, 200, 1), random_model({11, 10, 9, 2}, ring, 1, 1)}) {
    const auto rows = rows_with_all_gaps(model);
    const RowScores scores = score_rows(model, columns_of_rows(model, rows), 1e6, 1);
    const double log_z = Enumeration(model).log_z;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      EXPECT_NEAR(scores.log_likelihood[row], Enumeration(model, rows[row]).log_z - log_z, 1e-10);
      EXPECT_NEAR(scores.pseudo_log_likelihood[row], enumerated_pseudo_log(model, rows[row]), 1e-10);
    }
    EXPECT_TRUE(score_rows(model, columns_of_rows(model, rows), 0, 1).log_likelihood.empty());
  }
}

TEST(Score, IsNotTrappedByCopiesInAGapTooLargeToSumOut) {
  const Distribution model = ring_with_copies(30, {{0, 1}, {1, 2}, {9, 10}, {26, 27}, {27, 28}});
  std::vector<Level> row(30, kFree);
  row[0] = row[29] = 1;
  double truth = 0;
  for (const VariableId v : {0, 29}) {
    std::vector<Level> others = row;
    others[v] = kFree;
    truth += std::log(answer(model, {.evidence = others, .max_cells = 1e6}).marginals[v][1]);
  }
  const RowScores scores = score_rows(model, columns_of_rows(model, std::vector(50, row)), 0, 1);
  EXPECT_EQ(scores.incomplete_rows, 50U);
  for (const double pseudo : scores.pseudo_log_likelihood) EXPECT_NEAR(pseudo, truth, 0.1);
}

TEST(Score, IsNotTrappedByAHubWhoseNeighboursAreAllMissing) {
  constexpr VariableId kSize = 121;
  Generators edges;
  for (VariableId v = 1; v < kSize; ++v) {
    edges.push_back({0, v});
    if (v > 1) edges.push_back({v - 1, v});
  }
  Distribution model = random_model(std::vector<std::uint32_t>(kSize, 2), edges, 0, 0);
  for (TermId t = kSize; t < model.terms.size(); ++t)
    model.parameters[t] = model.terms[t][0] == 0 ? 1.2 : 0.4;
  model.parameters[0] = -1;
  uncentre(model.terms, uniform_frequencies(model.terms), model.parameters);
  std::vector<Level> row(kSize, kFree);
  row[0] = 1;
  const double truth = std::log(answer(model, {.evidence = {}, .max_cells = 1e6}).marginals[0][1]);
  const RowScores scores = score_rows(model, columns_of_rows(model, std::vector(20, row)), 0, 1);
  for (const double pseudo : scores.pseudo_log_likelihood) EXPECT_NEAR(pseudo, truth, 0.3);
}

TEST(CompleteRows, GivesEachValueItsOwnLikeliestLevel) {
  for (const Distribution& model :
       {loopy_model(0), random_model({11, 10, 9, 2}, {{0, 1}, {1, 2}, {2, 3}}, 2, 1)}) {
    const auto rows = rows_with_all_gaps(model);
    for (const double max_cells : {1e6, 0.0}) {
      const auto [completed, sampled] =
          complete_rows(model, columns_of_rows(model, rows), {false, 2000, max_cells, 1});
      EXPECT_EQ(sampled == 0, max_cells > 0);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        const Enumeration truth(model, rows[row]);
        for (VariableId v = 0; v < completed.size(); ++v) {
          for (std::uint32_t level = 0; level < model.terms.levels(v); ++level)
            EXPECT_LE(truth.marginal(v, level),
                      truth.marginal(v, completed[v].at(row)) + (sampled == 0 ? 0 : 0.08));
        }
      }
    }
  }
}

TEST(CompleteRows, DrawsFromTheJointConditional) {
  for (const Distribution& model : {loopy_model(1), ring_with_copies(14, {{1, 2}, {5, 6}})}) {
    std::vector<Level> row(model.variables.size(), kFree);
    row[0] = 1;
    const Columns rows = columns_of_rows(model, std::vector(5000, row));
    EXPECT_LT(Enumeration(model, row).misfit(complete_rows(model, rows, {true, 1000, 1e6, 1}).columns), 4);
  }
}

TEST(CompleteRows, SamplingIsNotTrappedByCopies) {
  const Distribution model = ring_with_copies(7, {{1, 2}, {4, 5}});
  std::vector<Level> row(7, kFree);
  row[0] = 1;
  const auto [drawn, sampled] =
      complete_rows(model, columns_of_rows(model, std::vector(5000, row)), {true, 100, 0, 1});
  EXPECT_EQ(sampled, 5000U);
  EXPECT_LT(Enumeration(model, row).misfit(drawn), 4);
}

TEST(CompleteRows, ChoosesTheMostProbableLevel) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    const Distribution model = loopy_model(seed);
    const std::vector<Level> row{1, 2, 0, 0, kFree, 1, kFree};
    const Columns completed =
        complete_rows(model, columns_of_rows(model, {row}), {false, 2000, 1e6, 1}).columns;
    EXPECT_EQ(to_bytes(completed), to_bytes(columns_of_rows(model, {mode_of(Enumeration(model, row))})));
  }
}

}  // namespace
}  // namespace hopfit
