#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>

#include "dense/potts.hpp"
#include "testing/interruptions.hpp"
#include "testing/sessions.hpp"
#include "testing/vector_widths.hpp"

namespace hopfit {
namespace {

/// Each letter copies an earlier sequence's, or its left neighbour, or is new. Site 1 is mostly gaps.
LetterMatrix related_sequences(std::size_t rows, std::size_t sites, std::uint32_t levels, bool has_gaps) {
  std::mt19937 random(rows + sites);
  LetterMatrix made{sites, levels, {}};
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t parent = row > 0 ? random() % row : 0;
    const std::size_t kept = row > 0 ? random() % 100 : 0;
    for (std::size_t site = 0; site < sites; ++site) {
      std::size_t letter = std::min(random() % levels, random() % levels);
      if (site > 0 && random() % 3 == 0) letter = made.letters.back();
      if (has_gaps && random() % 10 < (site == 1 ? 7U : 1U)) letter = LetterMatrix::kGap;
      made.letters.push_back(random() % 100 < kept ? made.row(parent)[site] : letter);
    }
  }
  return made;
}

std::vector<double> uneven_weights(std::size_t rows) {
  std::vector<double> weights;
  for (std::size_t row = 0; row < rows; ++row) weights.push_back(1 / static_cast<double>(1 + row % 3));
  return weights;
}

/// The objective by its definition, and its gradient's largest entry.
std::pair<double, double> plain_objective(const LetterMatrix& sequences, std::span<const double> weights,
                                          const PottsOptions& options, const PottsModel& model) {
  const std::size_t q = model.levels;
  std::vector<double> values(model.couplings.begin(), model.couplings.end());
  values.insert(values.end(), model.fields.begin(), model.fields.end());
  std::vector<double> gradient(values.size());
  double total = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    const double ridge = k < model.couplings.size() ? options.coupling_ridge : options.field_ridge;
    total += ridge * values[k] * values[k];
    gradient[k] = 2 * ridge * values[k];
  }
  for (std::size_t row = 0; row < sequences.rows(); ++row) {
    const std::uint8_t* const x = sequences.row(row).data();
    for (std::size_t i = 0; i < model.sites; ++i) {
      if (x[i] == LetterMatrix::kGap) continue;
      std::vector<std::pair<std::size_t, std::size_t>> lines{{model.couplings.size() + i * q, 1}};
      for (std::size_t j = 0; j < model.sites; ++j) {
        if (j < i && x[j] < q) lines.emplace_back((model.pair_index(j, i) * q + x[j]) * q, 1);
        if (j > i && x[j] < q) lines.emplace_back(model.pair_index(i, j) * q * q + x[j], q);
      }
      std::vector<double> odds(q, 1);
      for (std::size_t a = 0; a < q; ++a) {
        for (const auto& [first, stride] : lines) odds[a] *= std::exp(values[first + a * stride]);
      }
      const double sum = std::reduce(odds.begin(), odds.end());
      total -= weights[row] * std::log(odds[x[i]] / sum);
      for (std::size_t a = 0; a < q; ++a) {
        for (const auto& [first, stride] : lines)
          gradient[first + a * stride] += weights[row] * (odds[a] / sum - (a == x[i] ? 1 : 0));
      }
    }
  }
  return {total, std::max(std::ranges::max(gradient), -std::ranges::min(gradient))};
}

TEST(Neighbours, AreThoseOfAPlainCount) {
  for (const auto& [rows, sites] : {std::pair{1, 3}, {300, 5}, {520, 53}, {90, 600}, {30, 1400}}) {
    const LetterMatrix sequences = related_sequences(rows, sites, 20, true);
    for (const int percent : {0, 55, 80, 100}) {
      std::vector<std::uint32_t> expected(rows);
      for (int a = 0; a < rows * rows; ++a) {
        const std::uint8_t* const first = sequences.row(a / rows).data();
        const int same = std::inner_product(first, first + sites, sequences.row(a % rows).data(), 0,
                                            std::plus(), std::equal_to());
        expected[a / rows] += 100 * same >= percent * sites ? 1 : 0;
      }
      testing::at_each_vector_width(
          [&] { EXPECT_EQ(count_neighbours(sequences, percent / 100.0), expected); });
    }
  }
}

struct Shape {
  std::size_t rows, sites;
  std::uint32_t levels;
  bool has_gaps;
};

TEST(Potts, EndsWhereThePlainGradientVanishes) {
  const PottsOptions options{.field_ridge = 0.05, .coupling_ridge = 2, .tolerance = 1e-8};
  for (const Shape shape : {Shape{1100, 7, 20, true},
                            {70, 9, 21, false},
                            {200, 19, 4, true},
                            {60, 67, 2, true},
                            {300, 3, 3, false},
                            {12, 53, 20, true},
                            {40, 1, 9, true},
                            {1, 2, 50, false}}) {
    SCOPED_TRACE(shape.rows);
    const LetterMatrix sequences = related_sequences(shape.rows, shape.sites, shape.levels, shape.has_gaps);
    const std::vector<double> weights = uneven_weights(shape.rows);
    testing::at_each_vector_width([&] {
      const PottsFit fit = fit_potts(sequences, weights, options);
      const auto [objective, steepest] = plain_objective(sequences, weights, options, fit.model);
      EXPECT_TRUE(fit.converged);
      EXPECT_NEAR(fit.objective, objective, 2e-6 * objective + 1e-5);
      EXPECT_LT(steepest, 2e-3 * std::sqrt(shape.rows + 10));
    });
  }
}

TEST(Potts, StopsWithinItsToleranceOrSaysNot) {
  const LetterMatrix sequences = related_sequences(800, 30, 20, true);
  const std::vector<double> weights = uneven_weights(800);
  const double least = fit_potts(sequences, weights, {.coupling_ridge = 5, .tolerance = 1e-8}).objective;
  EXPECT_LT(fit_potts(sequences, weights, {.coupling_ridge = 5}).objective, least * (1 + 2e-4));
  const PottsFit cut_short = fit_potts(sequences, weights, {.coupling_ridge = 5, .max_iterations = 3});
  EXPECT_EQ(cut_short.iterations, 3);
  EXPECT_FALSE(cut_short.converged);
}

TEST(Potts, ReachesItsToleranceUnderOtherRidges) {
  const LetterMatrix sequences = related_sequences(200, 40, 4, true);
  const std::vector<double> weights = uneven_weights(200);
  for (const auto& [field_ridge, coupling_ridge] : {std::pair{100.0, 1.0}, {1e4, 1.0}, {0.01, 0.01}}) {
    SCOPED_TRACE(field_ridge);
    PottsOptions options{field_ridge, coupling_ridge};
    const PottsFit fit = fit_potts(sequences, weights, options);
    options.tolerance = 1e-8;
    const auto [least, steepest] =
        plain_objective(sequences, weights, options, fit_potts(sequences, weights, options).model);
    EXPECT_LT(steepest, 0.05);
    EXPECT_TRUE(fit.converged);
    EXPECT_NEAR(plain_objective(sequences, weights, options, fit.model).first, least, 2e-4 * least);
  }
}

TEST(Potts, GivesTheSameBytesOnThreadsAndAfterStops) {
  const LetterMatrix sequences = related_sequences(1500, 21, 20, true);
  const auto fit = [&] { return to_bytes(fit_potts(sequences, uneven_weights(1500), {}).model); };
  const Bytes expected = testing::on_threads(1, fit);
  EXPECT_TRUE(testing::on_threads(3, fit) == expected);
  testing::Interruptions interruptions;
  EXPECT_TRUE(interruptions.outlast(2, fit) == expected);
  EXPECT_GT(interruptions.resumed_steps, 1);
}

PottsModel random_potts(std::size_t sites, std::uint32_t levels) {
  std::mt19937 random(1);
  PottsModel model{sites, levels, std::vector<float>(sites * levels), {}};
  model.couplings.resize(model.pair_count() * model.table_size());
  for (std::vector<float>* const part : {&model.fields, &model.couplings}) {
    for (float& value : *part) value = static_cast<float>(random() % 1000) / 600;
  }
  return model;
}

TEST(PottsSampler, DrawsTheEnumeratedDistribution) {
  constexpr std::size_t kDraws = 20'000;
  const PottsModel model = random_potts(3, 3);
  std::vector<double> odds, counts(27);
  for (std::size_t cell = 0; cell < 27; ++cell) {
    const std::size_t a = cell / 9, b = cell / 3 % 3, c = cell % 3;
    odds.push_back(std::exp(model.fields[a] + model.fields[3 + b] + model.fields[6 + c] +
                            model.couplings[3 * a + b] + model.couplings[9 + 3 * a + c] +
                            model.couplings[18 + 3 * b + c]));
  }
  const LetterMatrix drawn = testing::on_threads(3, [&] { return sample_potts(model, kDraws, 1); });
  for (std::size_t row = 0; row < kDraws; ++row)
    ++counts[9 * drawn.row(row)[0] + 3 * drawn.row(row)[1] + drawn.row(row)[2]];
  double chi_square = 0;
  for (std::size_t cell = 0; cell < 27; ++cell) {
    const double expected = kDraws * odds[cell] / std::reduce(odds.begin(), odds.end());
    chi_square += std::pow(counts[cell] - expected, 2) / expected;
  }
  EXPECT_LT(chi_square, 54);  // the 0.999 quantile, with 26 degrees of freedom
  EXPECT_TRUE(testing::on_threads(1, [&] { return sample_potts(model, kDraws, 1); }).letters ==
              drawn.letters);
}

TEST(PottsSampler, KnowsWhenChainsAreStuck) {
  PottsModel model = random_potts(8, 2);
  EXPECT_TRUE(measure_mixing(model, 1).mixed);
  for (std::size_t cell = 0; cell < model.couplings.size(); ++cell)
    model.couplings[cell] = cell % 4 % 3 == 0 ? 5 : 0;
  EXPECT_FALSE(measure_mixing(model, 1).mixed);
}

TEST(PottsRefinement, ReachesTheSequencesCovariancesAndCanBeStopped) {
  const LetterMatrix sequences = related_sequences(600, 6, 4, true);
  const std::vector<double> weights = uneven_weights(600);
  const PottsModel shrunk = fit_potts(sequences, weights, {.coupling_ridge = 1000}).model;
  const auto refine = [&] {
    PottsModel model = shrunk;
    EXPECT_GT(refine_potts(sequences, weights, 1, model).correlation, 0.95);
    return model;
  };
  const PottsModel refined = refine();
  // The chance that two neighbouring sites agree, which copying raises.
  const auto agreement = [](const LetterMatrix& letters, std::span<const double> each) {
    double same = 0, seen = 0;
    for (std::size_t row = 0; row < letters.rows(); ++row) {
      const auto x = letters.row(row);
      const double weight = x[3] == LetterMatrix::kGap || x[4] == LetterMatrix::kGap ? 0 : each[row];
      same += x[3] == x[4] ? weight : 0;
      seen += weight;
    }
    return same / seen;
  };
  const std::vector<double> ones(8000, 1);
  EXPECT_LT(agreement(sample_potts(shrunk, 8000, 2), ones), agreement(sequences, weights) - 0.1);
  EXPECT_NEAR(agreement(sample_potts(refined, 8000, 2), ones), agreement(sequences, weights), 0.03);
  testing::Interruptions interruptions;
  EXPECT_TRUE(to_bytes(interruptions.outlast(30, refine)) == to_bytes(refined));
  EXPECT_GT(interruptions.resumed_steps, 0);
}

}  // namespace
}  // namespace hopfit
