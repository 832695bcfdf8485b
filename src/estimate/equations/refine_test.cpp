#include "estimate/equations/refine.hpp"

#include <gtest/gtest.h>

#include "data/margins.hpp"
#include "estimate/equations/feature_moments.hpp"
#include "inference/query.hpp"
#include "inference/sampling/draw_sample.hpp"
#include "model/graph.hpp"
#include "testing/enumerated_model.hpp"
#include "testing/interruptions.hpp"

namespace hopfit {
namespace {

Dataset dataset_of(const Distribution& model, const Columns& columns) {
  return {model.variables, columns.rows(), {}, std::make_shared<ColumnsInMemory>(columns)};
}

Columns rows_from(const Distribution& model, std::size_t rows) {
  return draw_sample(model, {.rows = rows, .evidence = {}, .max_cells = 1e4}).columns;
}

// Calls use(equations), without a prior unless there is a ridge.
template <class Use>
auto with_equations(const Distribution& model, const Dataset& data, double ridge, const Use& use) {
  const Weighting weighting(data.rows, data.weights);
  const ColumnSummary summary = summarise_columns(data, weighting);
  const std::vector<RegionOutcome> regions(model.terms.variable_count(),
                                           {.prior = ridge > 0 ? PriorUse::kRidge : PriorUse::kNone});
  Equations equations(model.terms, data, weighting, summary, {.ridge = ridge}, regions);
  return use(equations);
}

EquationCheck check_of(const Distribution& model, const Dataset& data, double work = HUGE_VAL,
                       std::uint64_t seed = 1) {
  return with_equations(model, data, 0, [&](Equations& equations) {
    return check_equations(equations, model.parameters, {}, work, seed);
  });
}

Distribution refined_from(Distribution model, const Dataset& data, double ridge = 0) {
  model.parameters = with_equations(model, data, ridge, [&](Equations& equations) {
    return refine(equations, model.parameters, 1).parameters;
  });
  return model;
}

double divergence(const Distribution& truth, const Distribution& model) {
  const testing::Enumeration p(truth);
  const testing::Enumeration q(model);
  double sum = 0;
  for (std::size_t s = 0; s < p.states.size(); ++s)
    sum += p.probabilities[s] * std::log(p.probabilities[s] / q.probabilities[s]);
  return sum;
}

Distribution small_truth(unsigned seed) {
  return testing::random_model({2, 3, 2, 2, 3}, {{0, 1, 2}, {2, 3}, {3, 4}, {0, 4}}, 1, seed);
}

Distribution lattice_truth(std::size_t side) {
  return testing::random_model(std::vector<std::uint32_t>(side * side, 2),
                               lattice_edges(std::vector{side, side}, false), 1, 1);
}

TEST(EquationCheck, SeldomFailsTheTrueModel) {
  const Distribution model = lattice_truth(24);
  const Dataset data = dataset_of(model, rows_from(model, 20'000));
  int alarms = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed)
    alarms += check_of(model, data, seed % 4 == 0 ? HUGE_VAL : 0, seed).holds() ? 0 : 1;
  EXPECT_LE(alarms, 3);
  EXPECT_FALSE(check_of(model, dataset_of(model, rows_from(model, 30))).collapsed);
}

TEST(EquationCheck, FindsAFaultInASmallPartOfALargeModel) {
  Distribution model = lattice_truth(60);
  const Dataset data = dataset_of(model, rows_from(model, 2000));
  ASSERT_TRUE(check_of(model, data, 0).holds());
  for (VariableId v = 3000; v < 3120; ++v) model.parameters[v] -= 1;
  EXPECT_FALSE(check_of(model, data, 0).holds());
  EXPECT_TRUE(check_of(model, data).collapsed);
}

// A chain whose first `copies` variables nearly always agree.
Distribution chain_of_copies(VariableId copies, double field) {
  Distribution model =
      testing::random_model(std::vector<std::uint32_t>(copies + 2, 2),
                            lattice_edges(std::array{std::size_t{copies} + 2}, false), 0.5, 1);
  for (VariableId v = 0; v + 1 < copies; ++v) {
    model.parameters[model.terms.offset(model.terms.find(std::array{v, v + 1}))] = 30;
    model.parameters[v] = v == 0 ? field - 15 : -30;
    model.parameters[v + 1] = -15;
  }
  return model;
}

TEST(EquationCheck, SeesThroughVariablesThatCopyEachOther) {
  for (const VariableId copies : {2, 200}) {
    const Distribution truth = chain_of_copies(copies, 0);
    const Dataset data = dataset_of(truth, rows_from(truth, 4000));
    EXPECT_LT(check_of(truth, data).drift, 0.1);
    const Distribution wrong = chain_of_copies(copies, 2);
    EXPECT_TRUE(check_of(wrong, data).collapsed);
    const Distribution mended = refined_from(wrong, data);
    const auto share = [](const Distribution& model) {
      return answer(model, {.evidence = {}, .max_cells = 1e4}).marginals[0][1];
    };
    EXPECT_NEAR(share(mended), share(truth), 0.03);
  }
}

TEST(EquationCheck, WeighsRowsByTheirCounts) {
  Distribution model = testing::random_model({2}, {}, 0, 0);
  model.parameters = {std::log(9)};
  Columns cells(2);
  cells.add(2, std::vector<Level>{0, 1});
  Dataset data = dataset_of(model, cells);
  data.weights.counts = {100, 900};
  EXPECT_LT(check_of(model, data).drift, 0.04);
  data.weights.counts = {900, 100};
  EXPECT_NEAR(check_of(model, data).drift, 0.8, 0.04);
}

// Both have even margins. The model has 1/4 in each cell, and the data 1/2 in two.
TEST(EquationCheck, ReportsTheGapInAnInteraction) {
  const Distribution model = testing::random_model({2, 2}, {{0, 1}}, 0, 0);
  Columns cells(2);
  for (int v = 0; v < 2; ++v) cells.add(2, std::vector<Level>{0, 1});
  Dataset data = dataset_of(model, cells);
  data.weights.counts = {500, 500};
  EXPECT_NEAR(check_of(model, data).drift, 0.25, 0.04);
}

TEST(Refine, ReachesTheTruthFromAnotherModel) {
  const Distribution truth = small_truth(1);
  ASSERT_GT(divergence(truth, small_truth(2)), 0.3);
  EXPECT_LT(divergence(truth, refined_from(small_truth(2), dataset_of(truth, rows_from(truth, 20'000)))),
            0.002);
}

Columns with_holes(const Distribution& truth, const Columns& complete) {
  Columns holed(complete.rows());
  std::mt19937 random(1);
  for (VariableId v = 0; v < complete.size(); ++v) {
    std::vector<Level> values = complete.unpack(v);
    for (Level& value : values) value = random() % 4 == 0 ? kMissingLevel : value;
    holed.add(truth.terms.levels(v), values);
  }
  return holed;
}

TEST(Refine, StoppedAndResumedItGivesTheSameBytes) {
  const Distribution truth = small_truth(3);
  const Dataset data = dataset_of(truth, with_holes(truth, rows_from(truth, 600)));
  const auto refined = [&] { return refined_from(small_truth(4), data).parameters; };
  testing::Interruptions user;
  EXPECT_EQ(user.outlast(437, refined), refined());
  EXPECT_GE(user.resumed_steps, 2);
}

// A chain's maximum likelihood has a closed form: each edge's parameter is its observed log odds ratio.
TEST(Refine, ByTilesItReachesTheMaximumOfALongChain) {
  constexpr std::size_t kSize = 4200;
  const auto chain = [](unsigned seed) {
    return testing::random_model(std::vector<std::uint32_t>(kSize, 2),
                                 lattice_edges(std::array{kSize}, false), 1, seed);
  };
  const Columns rows = draw_sample(chain(1), {.rows = 1000, .evidence = {}, .max_cells = 1e6}).columns;
  const Distribution refined = refined_from(chain(2), dataset_of(chain(1), rows));
  for (VariableId v = 0; v + 1 < kSize; ++v) {
    std::array<double, 4> counts{};
    for (std::size_t row = 0; row < rows.rows(); ++row) ++counts[2 * rows[v].at(row) + rows[v + 1].at(row)];
    const double error = std::sqrt(1 / counts[0] + 1 / counts[1] + 1 / counts[2] + 1 / counts[3]);
    ASSERT_NEAR(refined.parameters[kSize + v], std::log(counts[0] * counts[3] / (counts[1] * counts[2])),
                0.7 * error)
        << v;
  }
}

TEST(Refine, DrawsMissingValuesInsteadOfTakingThemForTheBaseline) {
  const Distribution truth = small_truth(3);
  const Columns holed = with_holes(truth, rows_from(truth, 10'000));
  EXPECT_LT(divergence(truth, refined_from(small_truth(4), dataset_of(truth, holed))), 0.005);
}

TEST(Refine, AnOverwhelmingPriorLeavesTheUniformDistribution) {
  const Distribution truth = small_truth(1);
  const Distribution refined = refined_from(truth, dataset_of(truth, rows_from(truth, 100)), 1e6);
  EXPECT_LT(divergence(testing::random_model(truth.terms.levels(), {}, 0, 0), refined), 1e-3);
}

TEST(FeatureMoments, VariancesMatchThoseOfTheRows) {
  const Distribution model = small_truth(5);
  const Columns rows = rows_from(model, 300);
  const Frequencies centres{{0.3, 0.7}, {0.5, 0.2, 0.3}, {0.9, 0.1}, {0.5, 0.5}, {0.1, 0.1, 0.8}};
  std::vector<double> means = feature_sums(model.terms, rows, nullptr);
  for (double& mean : means) mean /= 300;
  double sum = 0;
  double squares = 0;
  for (std::size_t row = 0; row < 300; ++row) {  // the last parameter: term 0:1:2 at levels 1, 2, 1
    const auto centred = [&](VariableId v, Level level) {
      return (rows[v].at(row) == level ? 1 : 0) - centres[v][level];
    };
    const double feature = centred(0, 1) * centred(1, 2) * centred(2, 1);
    sum += feature / 300;
    squares += feature * feature / 300;
  }
  EXPECT_NEAR(centred_variances(model.terms, centres, means).back(), squares - sum * sum, 1e-12);
}

}  // namespace
}  // namespace hopfit
