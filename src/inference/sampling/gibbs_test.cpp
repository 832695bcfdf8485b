#include <gtest/gtest.h>

#include "inference/missing/missing_draws.hpp"
#include "inference/random_model.hpp"
#include "inference/sampling/bridge.hpp"
#include "inference/sampling/draw_sample.hpp"
#include "inference/sampling/model_sampler.hpp"
#include "machine/ready_team.hpp"
#include "model/coding.hpp"
#include "model/graph.hpp"
#include "testing/enumerated_model.hpp"
#include "testing/sessions.hpp"
#include "testing/vector_widths.hpp"

namespace hopfit {
namespace {

using testing::Enumeration;
using testing::random_model;

Distribution mixed_level_model() {
  return random_model({2, 3, 1, 2, 4, 2}, {{0, 1, 3}, {3, 4}, {1, 4, 5}, {0, 5}}, 0.8, 1);
}

Columns draw_by_gibbs(const Distribution& model, std::size_t rows, std::uint64_t seed = 1) {
  return draw_sample(model, {.rows = rows, .seed = seed, .evidence = {}, .max_cells = 0}).columns;
}

// Every pair of `size` spins has the same coupling, and no spin a field.
Distribution ferromagnet(VariableId size, double coupling) {
  Generators pairs;
  for (VariableId v = 0; v < size; ++v) {
    for (VariableId w = 0; w < v; ++w) pairs.push_back({w, v});
  }
  Distribution model = random_model(std::vector<std::uint32_t>(size, 2), pairs, 0, 0);
  std::fill(model.parameters.begin() + size, model.parameters.end(), 4 * coupling);
  uncentre(model.terms, uniform_frequencies(model.terms), model.parameters);
  return model;
}

TEST(Gibbs, FollowsTheModelOnEveryInstructionSet) {
  const Distribution model = mixed_level_model();
  const Enumeration truth(model);
  testing::at_each_vector_width([&] { EXPECT_LT(truth.misfit(draw_by_gibbs(model, 20'001)), 4); });
}

TEST(Gibbs, FollowsAModelWithManyLevels) {
  const Distribution model = random_model({40, 2, 18}, {{0, 1}, {0, 2}}, 0.7, 2);
  EXPECT_LT(Enumeration(model).misfit(draw_by_gibbs(model, 20'000)), 4);
}

TEST(Gibbs, SurvivesOddsBeyondTheRangeOfAFloat) {
  Distribution model = random_model({2, 3, 2}, {{0, 1}, {0, 2}}, 1, 3);
  // Variable 2 is always 1, and its coupling cancels variable 0's main effect.
  model.parameters[model.terms.offset(2)] = 500;
  model.parameters[model.terms.offset(0)] -= 200;
  model.parameters.back() += 200;
  EXPECT_LT(Enumeration(model).misfit(draw_by_gibbs(model, 20'000)), 4);
}

TEST(Gibbs, KeepsOutOfImpossibleCellsAndHoldsEvidence) {
  Distribution model = mixed_level_model();
  model.impossible = {{{0, 4}, {0, 5}}, {{3, 4}, {2}}};
  std::vector<Level> evidence(6, kMissingLevel);
  evidence[1] = 2;
  for (const double max_cells : {0.0, 1e6}) {
    const Sample sample = draw_sample(model, {.rows = 20'000, .evidence = evidence, .max_cells = max_cells});
    EXPECT_EQ(sample.mixing.has_value(), max_cells == 0);
    EXPECT_LT(Enumeration(model, evidence).misfit(sample.columns), 4);
  }
}

TEST(Gibbs, RowsAreIndependentOfOneAnother) {
  const Columns coins = draw_by_gibbs(random_model(std::vector<std::uint32_t>(4096, 2), {}, 0, 0), 1024);
  for (std::size_t apart : {1, 2, 16, 64, 256, 512}) {
    double worst = 0;
    for (std::size_t row = 0; row < 64; ++row) {
      double agreement = 0;
      for (std::size_t v = 0; v < coins.size(); ++v)
        agreement += coins[v].at(row) == coins[v].at(row + apart) ? 1 : -1;
      worst = std::max(worst, std::abs(agreement) / 64);
    }
    EXPECT_LT(worst, 4.5) << apart << " rows apart";
  }
}

TEST(Gibbs, OneSeedGivesOneResultOnAnyThreadCount) {
  const Distribution model = mixed_level_model();
  const auto draw = [&] { return to_bytes(draw_by_gibbs(model, 3000)); };
  const Bytes alone = testing::on_threads(1, draw);
  EXPECT_EQ(testing::on_threads(3, draw), alone);
  EXPECT_NE(to_bytes(draw_by_gibbs(model, 3000, 2)), alone);
}

Distribution dense_model(unsigned seed) {
  Generators generators{{0, 1, 2}, {3, 4, 7}};
  std::vector<std::uint32_t> levels;
  for (VariableId v = 0; v < 80; ++v) {
    levels.push_back(2 + v % 2);
    for (VariableId w = 0; w < v; ++w) generators.push_back({w, v});
  }
  return testing::random_model(levels, generators, 0.1, seed);
}

TEST(Gibbs, ThreadsThatShareABlocksRowsChangeNoByte) {
  const Distribution model = dense_model(1);
  const FullConditionals conditionals(model.terms, model.parameters);
  std::vector<VariableId> group(70);
  std::iota(group.begin(), group.end(), 0);
  const auto move = [&] {
    GibbsChains chains(conditionals, 1, 0);
    chains.hold(5);
    with_ready_threads(true, [&] {
      chains.sweep(3);
      LevelTally tally(group, 3, conditionals);
      tally.add(chains, even_tags(3, kBlockRows));
      jump(tally.centres(1), 4, chains);
    });
    return to_bytes(chains.columns());
  };
  for (const int threads : {2, 3})
    EXPECT_EQ(testing::on_threads(threads, move), testing::on_threads(1, move));
}

TEST(Gibbs, UpdatedConditionalsAreThoseMadeAnew) {
  const Distribution model = dense_model(1);
  FullConditionals updated(model.terms, dense_model(2).parameters);
  ConditionalsUpdater(model.terms).update(updated, model.parameters);
  const FullConditionals made(model.terms, model.parameters);
  EXPECT_EQ(updated.weights, made.weights);
  EXPECT_EQ(updated.quick_weights, made.quick_weights);
  EXPECT_EQ(updated.largest_log_odds, made.largest_log_odds);
}

TEST(Gibbs, ImputesFromTheConditionalAndKeepsWhatWasObserved) {
  const Distribution model = mixed_level_model();
  const std::vector<Level> row{1, kMissingLevel, 0, 0, kMissingLevel, kMissingLevel};
  Columns data(10'000);
  for (VariableId v = 0; v < row.size(); ++v)
    data.add(model.terms.levels(v), std::vector(data.rows(), row[v]));
  const Enumeration truth(model, row);
  MissingDraws draws(model.terms, data);
  const Columns first = draws.next(model.parameters, 10, 1);
  EXPECT_LT(truth.misfit(first), 4);
  EXPECT_EQ(to_bytes(MissingDraws(model.terms, data, first).next(model.parameters, 0, 3)), to_bytes(first));
  EXPECT_LT(truth.misfit(draws.next(model.parameters, 1, 2)), 4);
}

TEST(Mixing, TakesLongerInACoolerMagnetWithoutJumps) {
  const auto lag = [](const Distribution& model) {
    const ModelSampler prepared(model, {}, 1);
    EXPECT_TRUE(prepared.mixing.mixed && prepared.sampler.groups().empty());
    return prepared.mixing.lag;
  };
  EXPECT_GT(lag(ferromagnet(12, 0.11)), lag(ferromagnet(12, 0.02)));
}

// Of every other variable, so that no mode is at the baselines or at any other constant level.
void swap_levels(Distribution& model) {
  centre(model.terms, uniform_frequencies(model.terms), model.parameters);
  for (TermId t = 0; t < model.terms.size(); ++t) {
    for (const VariableId v : model.terms[t]) model.parameters[t] *= v % 2 == 0 ? 1 : -1;
  }
  uncentre(model.terms, uniform_frequencies(model.terms), model.parameters);
}

TEST(Sampler, GivesAFrozenMagnetsModesTheirSharesOnEveryInstructionSet) {
  Distribution model = ferromagnet(12, 0.3);
  for (VariableId v = 0; v < 12; ++v) model.parameters[v] += 0.15;
  swap_levels(model);
  const Enumeration truth(model);
  testing::at_each_vector_width([&] {
    const Sample sample = draw_sample(model, {.rows = 20'000, .evidence = {}, .max_cells = 0});
    EXPECT_TRUE(sample.mixing.value_or(Mixing{.mixed = false}).mixed);
    EXPECT_LT(truth.misfit(sample.columns), 4);
  });
}

TEST(Sampler, LetsWeaklyJoinedMagnetsChooseTheirModesApart) {
  Generators pairs{{0, 7}};
  for (VariableId v = 0; v < 14; ++v) {
    for (VariableId w = v / 7 * 7; w < v; ++w) pairs.push_back({w, v});
  }
  Distribution model = random_model(std::vector<std::uint32_t>(14, 2), pairs, 0, 0);
  for (TermId t = 0; t < model.terms.size(); ++t) {
    const auto term = model.terms[t];
    const double field = term[0] < 7 ? 0.3 : -0.2;
    model.parameters[t] = term.size() == 1 ? field : term[0] / 7 == term[1] / 7 ? 3 : 0.5;
  }
  uncentre(model.terms, uniform_frequencies(model.terms), model.parameters);
  EXPECT_LT(Enumeration(model).misfit(draw_by_gibbs(model, 20'000)), 4);
}

TEST(Sampler, FindsEachOfManyModes) {
  constexpr std::uint32_t kLevels = 16;
  Generators pairs;
  for (VariableId v = 0; v < 6; ++v) {
    for (VariableId w = 0; w < v; ++w) pairs.push_back({w, v});
  }
  Distribution model = random_model(std::vector<std::uint32_t>(6, kLevels), pairs, 0, 0);
  // Each pair that agrees gains 4, in baseline coding.
  std::fill_n(model.parameters.begin(), 6 * (kLevels - 1), -4 * 5);
  for (TermId t = 6; t < model.terms.size(); ++t) {
    for (std::size_t j = 0; j < model.terms.parameter_count(t); ++j)
      model.parameters[model.terms.offset(t) + j] = j % kLevels == 0 ? 8 : 4;
  }
  const std::vector<Level> drawn = draw_by_gibbs(model, 4000).unpack(0);
  for (Level level = 0; level < kLevels; ++level)
    EXPECT_NEAR(std::ranges::count(drawn, level), 250, 65) << level;
}

TEST(Jump, LeavesTheModelAsItIsWhateverTheCentres) {
  const Distribution model = mixed_level_model();
  const FullConditionals conditionals(model.terms, model.parameters);
  GibbsChains few(conditionals, 5, 0);
  few.randomise();
  Tags tags(3);
  for (std::size_t row = 0; row < 9; ++row) tags[row % 3].assign(row, true);
  LevelTally tally({0, 1, 4, 5}, 3, conditionals);
  tally.add(few, tags);
  const Centres centres = tally.centres(0.5);
  for (const int steps : {1, 3}) {
    const Columns rows = run_chains(conditionals, 40'000, 1, [&](GibbsChains& chains, std::size_t) {
      chains.sweep(30);
      for (int i = 0; i < 10; ++i) jump(centres, steps, chains);
    });
    EXPECT_LT(Enumeration(model).misfit(rows), 4) << steps;
  }
}

TEST(RandomParameters, StayWithinTheStrengthInTheirCoding) {
  const TermSet terms = TermSet::generated_by({3, 4, 2}, {{0, 1}, {1, 2}});
  const std::vector<double> drawn = random_parameters(terms, 0.7, false, 5);
  EXPECT_LE(std::max(std::ranges::max(drawn), -std::ranges::min(drawn)), 0.7);
  std::vector<double> centred = random_parameters(terms, 0.7, true, 5);
  centre(terms, uniform_frequencies(terms), centred);
  std::vector<double> table;
  sum_to_zero_table(terms, 3, centred, table);
  EXPECT_NEAR(table[1 * 4 + 1], drawn[terms.offset(3)], 1e-12);
  EXPECT_NEAR(table.back(), drawn[terms.offset(4) - 1], 1e-12);
}

}  // namespace
}  // namespace hopfit
