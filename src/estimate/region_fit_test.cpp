#include <gtest/gtest.h>

#include "testing/literal_method.hpp"
#include "testing/local_fit.hpp"

namespace hopfit::testing {
namespace {

std::vector<double> state_counts(const Enumeration& all, const Rows& rows) {
  std::vector<double> counts(all.states.size());
  for (const auto& row : rows) ++counts[std::ranges::lower_bound(all.states, row) - all.states.begin()];
  return counts;
}

void expect_close(std::span<const double> actual, std::span<const double> expected, double tolerance) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t j = 0; j < actual.size(); ++j)
    ASSERT_NEAR(actual[j], expected[j], tolerance) << "at " << j;
}

TEST(RegionFit, EqualsThePapersLiteralMethod) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    std::mt19937 random(seed);
    const Distribution model = random_ring_model(8, 1, 2, 0.5, seed);
    const Enumeration all(model);
    const Rows rows = draw_rows(all, 3000, random);
    for (const int hops : {0, 1, 2}) {
      const VariableId v = random() % 8;
      const LiteralRegion literal(model.terms, v, hops);
      const auto fitted = literal.relaxed_fit(literal.marginal(all.states, state_counts(all, rows)));
      std::vector<double> expected;
      for (const TermId t : model.terms.containing(v)) {
        for (std::size_t i = 0; i < model.terms.parameter_count(t); ++i) {
          expected.push_back(LiteralRegion::parameter(fitted, literal.cell_of(t, i)));
        }
      }
      for (const Solver solver : {Solver::kAuto, Solver::kIpf}) {
        SCOPED_TRACE(::testing::Message()
                     << "seed " << seed << ", hops " << hops << ", solver " << int(solver));
        EstimatorOptions options = textbook(hops);
        options.solver = solver;
        const BatchEstimates actual = LocalProblem(model, rows, {}, options).fit_vertices({&v, 1});
        EXPECT_EQ(actual.outcomes[0].buffer, literal.buffer.size());
        EXPECT_EQ(actual.outcomes[0].interior + actual.outcomes[0].buffer, literal.members.size());
        expect_close(actual.estimates, expected, 1e-8);
      }
    }
  }
}

// Lemma 2: marginalising changes only the parameters that lie wholly in the buffer.
TEST(RegionFit, ExactMarginalsKeepEveryParameterThatTouchesTheInterior) {
  const Distribution model = random_ring_model(8, 1, 2, 1, 7);
  const Enumeration all(model);
  int changed_in_buffer = 0;
  for (const int hops : {1, 2}) {
    const LiteralRegion literal(model.terms, 0, hops);
    const auto marginal = literal.marginal(all.states, all.probabilities);
    for (const auto& [cell, probability] : marginal) {
      std::vector<VariableId> support;
      std::vector<Level> levels;
      for (VariableId v = 0; v < cell.size(); ++v) {
        if (cell[v] == 0) continue;
        support.push_back(v);
        levels.push_back(cell[v]);
      }
      if (support.empty()) continue;
      const TermId term = model.terms.find(support);
      const double truth = term == kNoTerm ? 0 : model.parameters[model.terms.parameter_at(term, levels)];
      const double error = std::abs(LiteralRegion::parameter(marginal, cell) - truth);
      if (std::ranges::includes(literal.buffer, support)) {
        changed_in_buffer += error > 1e-4 ? 1 : 0;
      } else {
        EXPECT_LT(error, 1e-10);
      }
    }
  }
  EXPECT_GT(changed_in_buffer, 0);
}

TEST(RegionFit, EveryMethodAndMergeRecoversTheTruthFromExactMarginals) {
  const Distribution model = random_ring_model(8, 2, 2, 1, 3);
  const Enumeration all(model);
  std::vector<double> counts = all.probabilities;
  for (double& count : counts) count *= 1e12;
  for (const int hops : {0, 1, 2, 8}) {
    for (const Merge merge : {Merge::kWeighted, Merge::kMean, Merge::kBest, Merge::kOwner}) {
      EstimatorOptions options = textbook(hops);
      options.merge = merge;
      expect_close(LocalProblem(model, all.states, {counts, {}}, options).fit().parameters, model.parameters,
                   1e-8);
    }
  }
}

// Weighting every pattern of holes by its probability gives the limit of infinite data.
TEST(RegionFit, AvailableRowsAreConsistentWhenValuesAreMissingAtRandom) {
  const Distribution model = random_ring_model(6, 0, 1, 1, 5);
  const Enumeration all(model);
  Rows rows;
  std::vector<double> counts;
  for (unsigned holes = 0; holes < 64; ++holes) {
    for (std::size_t s = 0; s < all.states.size(); ++s) {
      rows.push_back(all.states[s]);
      counts.push_back(1e9 * all.probabilities[s] * std::pow(0.3, std::popcount(holes)));
      for (unsigned v = 0; v < 6; ++v) {
        if ((holes >> v & 1) != 0) rows.back()[v] = kMissingLevel;
      }
    }
  }
  for (const int hops : {0, 2, 8}) {
    expect_close(LocalProblem(model, rows, {counts, {}}, textbook(hops)).fit().parameters, model.parameters,
                 1e-8);
  }
}

TEST(RegionFit, RidgeMaximisesTheStatedPenalisedLikelihood) {
  constexpr double kRidge = 3;
  std::mt19937 random(2);
  Distribution model = random_ring_model(4, 0, 1, 1, 2);
  const Enumeration truth(model);
  const Rows rows = draw_rows(truth, 40, random);
  const std::vector<double> counts = state_counts(truth, rows);
  // A term's sum-to-zero table is its part in the analysis of variance of the full table of log weights.
  const auto objective = [&] {
    const Enumeration all(model);
    double value = 0;
    for (std::size_t s = 0; s < counts.size(); ++s) value += counts[s] * std::log(all.probabilities[s]);
    for (TermId t = 0; t < model.terms.size(); ++t) {
      LiteralRegion::Table table;
      for (const auto& cell : all.states) table[LiteralRegion::restrict_to(cell, model.terms[t])] = 0;
      for (auto& [cell, entry] : table) {
        for (std::size_t s = 0; s < counts.size(); ++s) {
          double contrast = 1.0 / static_cast<double>(counts.size());
          for (const VariableId v : model.terms[t])
            contrast *= all.states[s][v] == cell[v] ? model.terms.levels(v) - 1.0 : -1.0;
          entry += contrast * std::log(all.probabilities[s]);
        }
        value -= kRidge / 2 * entry * entry;
      }
    }
    return value;
  };
  EstimatorOptions options = textbook(8);
  options.ridge = kRidge;
  model.parameters = LocalProblem(model, rows, {}, options).fit().parameters;
  for (double& parameter : model.parameters) {
    parameter += 1e-4;
    const double above = objective();
    parameter -= 2e-4;
    EXPECT_NEAR((above - objective()) / 2e-4, 0, 1e-6);
    parameter += 1e-4;
  }
}

TEST(RegionFit, RepeatsCostlyErrorsAndStillReachesTheMaximum) {
  std::mt19937 random(5);
  const Distribution model = random_model({24, 20, 20}, {{0, 1}, {0, 2}}, 0.5, 5);
  const Enumeration all(model);
  const std::vector<VariableId> centre{0};
  LocalProblem earlier(model, draw_rows(all, 2000, random), {}, {.method = Method::kPseudo, .ridge = 1});
  LocalProblem later(model, draw_rows(all, 2000, random), {}, earlier.options);
  earlier.options.wants_statuses = later.options.wants_statuses = false;
  earlier.options.wants_ends = later.options.wants_ends = later.options.may_repeat_errors = true;
  const BatchEstimates first = earlier.fit_vertices(centre);
  const BatchEstimates afresh = later.fit_vertices(centre);
  later.rules.keeps_prior.assign(3, true);
  RegionBatch batch = later.plan(centre);
  batch.starts = first.ends;
  const BatchEstimates repeated =
      fit_batch(batch, later.columns.select(batch.variables), later.weighting, later.options);
  expect_close(repeated.estimates, afresh.estimates, 1e-3);
  expect_close(repeated.std_errors, first.std_errors, 1e-6);
  EXPECT_NEAR(repeated.terms[1].precision, first.terms[1].precision, 1e-4);
  EXPECT_EQ(repeated.outcomes[0].status, Status::kOk);
  EXPECT_EQ(repeated.ends.items().size(), first.ends.items().size());
}

TEST(RegionFit, ShippedTablesGiveTheSameBytesAsColumns) {
  std::mt19937 random(4);
  const Distribution model = random_ring_model(8, 2, 1, 0.7, 4);
  Rows rows = draw_rows(Enumeration(model), 700, random);
  RowWeights weights;
  for (auto& row : rows) {
    if (random() % 4 == 0) row[random() % 8] = kMissingLevel;
    weights.survey.push_back(1 + random() % 5);
  }
  const LocalProblem problem(model, rows, weights, {});
  const std::vector<VariableId> vertices{1, 4, 6};
  const auto batch = from_bytes<RegionBatch>(to_bytes(problem.plan(vertices)));
  const auto tables = from_bytes<std::vector<RegionTables>>(
      to_bytes(tabulate_batch(batch, problem.columns.select(batch.variables), problem.weighting)));
  const BatchEstimates shipped = fit_batch(batch, tables, problem.options);
  EXPECT_EQ(shipped.estimates, problem.fit_vertices(vertices).estimates);
  EXPECT_EQ(shipped.std_errors, problem.fit_vertices(vertices).std_errors);
}

}  // namespace
}  // namespace hopfit::testing
