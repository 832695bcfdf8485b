#include <gtest/gtest.h>

#include "estimate/whole/bethe_fit.hpp"
#include "estimate/whole/exact_fit.hpp"
#include "estimate/whole/extended_model.hpp"
#include "estimate/whole/joint_pseudo.hpp"
#include "estimate/whole/submodel.hpp"
#include "estimate/whole/whole_moments.hpp"
#include "inference/belief_propagation.hpp"
#include "testing/facial_set.hpp"
#include "testing/interruptions.hpp"

namespace hopfit::testing {
namespace {

struct WholeCase : LocalProblem {
  WholeCase(const Distribution& model, const Rows& rows, std::vector<double> counts = {}, double ridge = 0)
      : LocalProblem(model, rows, {std::move(counts), {}},
                     {.method = Method::kHops, .hops = 99, .ridge = ridge, .budget = 10}),
        whole{model.terms, graph, data, weighting, summary, options} {}

  // Always in pieces, however small the model.
  ExactFit fit_in_pieces() const {
    ExactPlan plan = plan_exact_fit(whole);
    plan.components.reset();
    return fit_exactly(whole, plan);
  }

  WholeProblem whole;
};

// Triples and pairs at random, which gives trees, cycles and cliques joined at separators.
Distribution patchwork_model(unsigned seed) {
  constexpr VariableId kSize = 7;
  std::mt19937 random(seed);
  const auto any = [&] { return static_cast<VariableId>(random() % kSize); };
  std::vector<std::uint32_t> levels(kSize, 2);
  levels[any()] = 3;
  Generators generators;
  for (unsigned i = 0; i < 4 + seed % 8; ++i) generators.push_back({any(), any()});
  for (unsigned i = 0; i < seed % 3; ++i) generators.push_back({any(), any(), any()});
  return random_model(levels, generators, 0.5, seed);
}

// Of the observed values, state by state.
double enumerated_log_likelihood(Distribution model, const std::vector<double>& parameters,
                                 const Rows& rows) {
  model.parameters = parameters;
  std::map<std::vector<Level>, double> counts;
  for (const auto& row : rows) ++counts[row];
  const double log_z = Enumeration(model).log_z;
  double sum = 0;
  for (const auto& [row, count] : counts) {
    const bool complete = std::ranges::count(row, kMissingLevel) == 0;
    sum += count * ((complete ? log_weight(model, row) : Enumeration(model, row).log_z) - log_z);
  }
  return sum;
}

// A region that covers the model puts the default prior on every term where there is no maximum.
TEST(ExactFit, CanPutTheWeakPriorOnEveryTerm) {
  const Distribution model = random_model({2, 2, 2}, {{0, 1}, {1, 2}, {0, 2}}, 0.5, 1);
  const Rows full = Enumeration(model).states;
  const Rows corners_empty(full.begin() + 1, full.end() - 1);
  const std::vector<double> counts{5, 1, 2, 7, 3, 1, 4, 2};
  const auto fit = [&](const Rows& rows, WeakPrior use) {
    WholeCase problem(model, rows, {counts.begin(), counts.begin() + std::ssize(rows)});
    problem.whole.weak_prior = use;
    return problem.fit_in_pieces();
  };
  const Estimates by_region = WholeCase(model, corners_empty, {5, 1, 2, 7, 3, 1}).fit();
  for (const WeakPrior use : {WeakPrior::kIfNoMaximum, WeakPrior::kAlways}) {
    const ExactFit exact = fit(corners_empty, use);
    EXPECT_FALSE(exact.supremum.is_attained);
    EXPECT_EQ(exact.estimates.statuses, by_region.statuses);
    for (std::size_t j = 0; j < by_region.parameters.size(); ++j)
      EXPECT_NEAR(exact.estimates.parameters[j], by_region.parameters[j], 1e-6);
  }
  const ExactFit plain = fit(full, WeakPrior::kIfNoMaximum);
  const ExactFit thin = fit(full, WeakPrior::kAlways);
  EXPECT_EQ(plain.estimates.regions[0].prior, PriorUse::kNone);
  EXPECT_EQ(thin.estimates.regions[0].prior, PriorUse::kThin);
  EXPECT_EQ(thin.supremum.log_likelihood, plain.supremum.log_likelihood);
  EXPECT_LT(thin.estimates.std_errors[0], plain.estimates.std_errors[0]);
}

TEST(WholeMoments, MatchEnumeration) {
  std::vector<Distribution> models{random_model({9, 3, 1, 10, 8}, {{0, 1}, {0, 3}, {3, 4}, {0, 4}}, 1, 1)};
  for (unsigned seed = 0; seed < 8; ++seed) models.push_back(patchwork_model(seed));
  models.back().impossible = {{{0, 4}, {0, 3}}, {{2}, {1}}};
  for (const Distribution& model : models) {
    const Enumeration truth(model);
    const std::size_t size = model.parameters.size();
    std::vector<std::vector<std::size_t>> holding(truth.states.size());
    for (std::size_t j = 0; j < size; ++j) {
      Distribution unit{{}, model.terms, std::vector<double>(size), {}, {}};
      unit.parameters[j] = 1;
      for (std::size_t s = 0; s < holding.size(); ++s) {
        if (log_weight(unit, truth.states[s]) == 1) holding[s].push_back(j);
      }
    }
    std::vector<double> products(size * size);
    for (std::size_t s = 0; s < holding.size(); ++s) {
      for (const std::size_t f : holding[s]) {
        for (const std::size_t g : holding[s]) products[f * size + g] += truth.probabilities[s];
      }
    }
    std::vector<double> means(size);
    PaddedMatrix covariances;
    covariances.reset(size);
    WholeMoments moments(model.terms, model.impossible);
    EXPECT_NEAR(moments.take(model.parameters.data(), 1, means.data(), &covariances), truth.log_z, 1e-12);
    for (std::size_t f = 0; f < size; ++f) {
      ASSERT_NEAR(means[f], products[f * size + f], 1e-13);
      for (std::size_t g = f; g < size; ++g)
        ASSERT_NEAR(covariances[f][g], products[f * size + g] - means[f] * means[g], 1e-13);
    }
  }
}

TEST(ExactFit, PiecesGiveWhatOneRegionGives) {
  std::size_t iterated_with_separator = 0;
  for (unsigned seed = 0; seed < 24; ++seed) {
    std::mt19937 random(seed);
    const Distribution model = patchwork_model(seed);
    const Rows rows = draw_rows(Enumeration(model), 3000, random);
    const WholeCase problem(model, rows);
    const ExactFit fit = problem.fit_in_pieces();
    const Estimates region = problem.fit();
    for (std::size_t j = 0; j < region.parameters.size(); ++j) {
      EXPECT_NEAR(fit.estimates.parameters[j], region.parameters[j], 1e-8) << seed;
      EXPECT_NEAR(fit.estimates.std_errors[j], region.std_errors[j], 1e-7) << seed;
    }
    EXPECT_NEAR(fit.supremum.log_likelihood, enumerated_log_likelihood(model, region.parameters, rows), 1e-7);
    EXPECT_EQ(fit.supremum.rank, static_cast<double>(region.parameters.size()));
    const Pieces pieces = plan_exact_fit(problem.whole).pieces;
    for (std::size_t p = 0; p < pieces.size(); ++p)
      iterated_with_separator +=
          pieces.separators[p] != kNoTerm && pieces.saturating_term(model.terms, p) == kNoTerm ? 1 : 0;
  }
  EXPECT_GT(iterated_with_separator, 5U);
}

void expect_the_programmes_verdict(const Distribution& model, const Rows& rows, const ExactFit& fit) {
  const std::vector<VariableId> all = varying_variables(model.terms);
  const RegionDesign design(RegionPlan(Submodel(model.terms, all, all).shape), rows);
  const Eigen::MatrixXd null_space = null_space_of(design);
  const auto nullity = null_space.isZero() ? 0 : null_space.cols();
  EXPECT_EQ(fit.supremum.is_attained, nullity == 0);
  EXPECT_EQ(fit.supremum.rank, static_cast<double>(model.parameters.size() - nullity));
  EXPECT_EQ(count_fitted_cells(model.terms, {}, fit.supremum),
            static_cast<double>(std::ranges::count(facial_set(design), true)));
  for (int j = 0; j < std::ssize(model.parameters); ++j) {
    EXPECT_EQ(fit.estimates.statuses[j], null_space.row(j).norm() > 1e-7 ? Status::kBoundary : Status::kOk);
    EXPECT_LT(std::abs(fit.estimates.parameters[j]) + fit.estimates.std_errors[j], 80);
  }
}

TEST(ExactFit, SparseTablesGetTheLinearProgrammesCellsAndRank) {
  const char* requested = std::getenv("HOPFIT_EXISTENCE_TRIALS");
  const unsigned trials = requested != nullptr ? std::stoul(requested) : 40;
  unsigned hidden = 0;  // cells are fitted zero that no empty margin explains
  for (unsigned seed = 0; seed < trials; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Distribution model = seed % 2 == 0 ? patchwork_model(seed) : random_ring_model(5, 9, 0, 0.4, seed);
    const Rows rows = draw_rows(Enumeration(model), 10 + random() % 25, random);
    std::vector<double> counts;
    while (seed % 3 == 0 && counts.size() < rows.size()) counts.push_back(std::pow(10, random() % 3));
    const WholeCase problem(model, rows, counts);
    const ExactFit pieces = problem.fit_in_pieces();
    const ExactFit whole = fit_exactly(problem.whole, plan_exact_fit(problem.whole));
    expect_the_programmes_verdict(model, rows, pieces);
    expect_the_programmes_verdict(model, rows, whole);
    EXPECT_NEAR(pieces.supremum.log_likelihood, whole.supremum.log_likelihood, 1e-7);
    for (std::size_t j = 0; j < model.parameters.size(); ++j) {
      if (whole.estimates.statuses[j] != Status::kOk) continue;
      EXPECT_NEAR(whole.estimates.parameters[j], pieces.supremum.parameters[j], 1e-6);
    }
    hidden += count_fitted_cells(model.terms, {}, whole.supremum) <
                      count_possible_cells(model.terms, whole.supremum.empty)
                  ? 1
                  : 0;
  }
  EXPECT_GT(hidden, trials / 10);
}

TEST(ExactFit, EmGivesTheErrorsOfTheObservedInformation) {
  constexpr double kStep = 1e-3;
  std::mt19937 random(1);
  const Distribution model = random_model({2, 2, 2}, {{0, 1}, {1, 2}, {0, 2}}, 1, 1);
  Rows rows = draw_rows(Enumeration(model), 400, random);
  for (auto& row : rows) {
    for (Level& level : row) level = random() % 4 == 0 ? kMissingLevel : level;
  }
  const Estimates fit = WholeCase(model, rows).fit_in_pieces().estimates;
  const auto value = [&](int i, double along_i, int j, double along_j) {
    std::vector<double> moved = fit.parameters;
    moved[i] += along_i * kStep;
    moved[j] += along_j * kStep;
    return enumerated_log_likelihood(model, moved, rows);
  };
  const Eigen::MatrixXd information =
      Eigen::MatrixXd::NullaryExpr(6, 6, [&](Eigen::Index row, Eigen::Index column) {
        const auto i = static_cast<int>(row);
        const auto j = static_cast<int>(column);
        return (value(i, 1, j, -1) + value(i, -1, j, 1) - value(i, 1, j, 1) - value(i, -1, j, -1)) /
               (4 * kStep * kStep);
      });
  const Eigen::MatrixXd covariance = Eigen::FullPivLU<Eigen::MatrixXd>(information).inverse();
  for (int j = 0; j < 6; ++j) EXPECT_NEAR(fit.std_errors[j], std::sqrt(covariance(j, j)), 1e-5);
}

TEST(BetheFit, UnderARidgeTheBeliefsBalanceThePrior) {
  constexpr double kRidge = 8;
  std::mt19937 random(2);
  Distribution model = random_model({2, 2, 2, 2}, {{0, 1}, {1, 2}, {2, 3}, {0, 3}, {0, 2}}, 1, 2);
  const Rows rows = draw_rows(Enumeration(model), 60, random);
  const WholeCase problem(model, rows, {}, kRidge);
  model.parameters = fit_bethe(problem.whole).estimates.parameters;
  const LoopyBeliefs beliefs = propagate_beliefs(to_factors(model));
  std::vector<double> pull = model.parameters;
  const Frequencies uniform = uniform_frequencies(model.terms);
  problem.whole.prior(uniform).apply(pull);
  for (TermId t = 4; t < model.terms.size(); ++t) {
    const auto both = std::ranges::count_if(
        rows, [&](const auto& row) { return row[model.terms[t][0]] + row[model.terms[t][1]] == 2; });
    EXPECT_NEAR(static_cast<double>(both) - 60 * beliefs.of_factors[t - 4][3], pull[t], 1e-6);
  }
}

TEST(JointPseudo, MaximisesTheSumOfConditionalsWithLevelsAndTriples) {
  std::mt19937 random(3);
  Distribution model = random_ring_model(5, 2, 1, 0.7, 3);
  const Rows rows = draw_rows(Enumeration(model), 600, random);
  const Estimates fit = fit_joint_pseudo(WholeCase(model, rows).whole);
  const auto value = [&](std::size_t j, double step) {
    (model.parameters = fit.parameters)[j] += step;
    double sum = 0;
    for (const auto& row : rows) {
      for (VariableId v = 0; v < row.size(); ++v) {
        double total = 0;
        std::vector<Level> other = row;
        for (std::uint32_t level = 0; level < model.terms.levels(v); ++level) {
          other[v] = static_cast<Level>(level);
          total += std::exp(log_weight(model, other));
        }
        sum += log_weight(model, row) - std::log(total);
      }
    }
    return sum;
  };
  for (std::size_t j = 0; j < fit.parameters.size(); j += 5)
    EXPECT_NEAR(value(j, 1e-4), value(j, -1e-4), 1e-8);
}

// Few rows leave cells empty, and then the search for the supremum is stopped too.
TEST(WholeFits, StoppedAndResumedTheyGiveTheSameBytes) {
  const Distribution model = random_ring_model(9, 6, 2, 1, 4);
  std::mt19937 random(1);
  for (const std::size_t count : {40, 2000}) {
    Rows rows = draw_rows(Enumeration(model), count, random);
    for (const bool has_holes : {false, true}) {
      for (std::size_t r = 0; has_holes && r < count; r += 3) rows[r][r % 8] = kMissingLevel;
      const WholeCase problem(model, rows);
      const std::function<Estimates()> fits[] = {
          [&] { return fit_joint_pseudo(problem.whole); },
          [&] { return fit_exactly(problem.whole, plan_exact_fit(problem.whole)).estimates; }};
      for (const auto& fit : fits) {
        Interruptions user;
        const Estimates resumed = user.outlast(2, fit);
        const Estimates undisturbed = fit();
        EXPECT_GT(user.resumed_steps, 0);
        EXPECT_EQ(to_bytes(resumed.parameters, resumed.std_errors, resumed.statuses),
                  to_bytes(undisturbed.parameters, undisturbed.std_errors, undisturbed.statuses));
      }
    }
  }
}

}  // namespace
}  // namespace hopfit::testing
