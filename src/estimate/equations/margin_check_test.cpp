#include "estimate/equations/margin_check.hpp"

#include <gtest/gtest.h>

#include "testing/local_fit.hpp"

namespace hopfit::testing {
namespace {

std::size_t cell_in(const Distribution& model, const MarginPair& margin, const std::vector<Level>& state) {
  std::size_t cell = 0;
  for (const VariableId v : margin.variables) cell = cell * model.terms.levels(v) + state[v];
  return cell;
}

TEST(MarginCheck, GivesTheModelsMarginsAndTheDatasExactlyOrByChains) {
  const Distribution model = random_ring_model(8, 2, 1, 1, 1);
  const Enumeration all(model);
  std::mt19937 random(1);
  // Rows of another model.
  const Rows rows = draw_rows(Enumeration(random_ring_model(8, 2, 1, 0, 1)), 300, random);
  const LocalProblem problem(model, rows, {}, {});
  for (const double max_cells : {1e6, 0.0}) {
    const MarginCheck check = check_margins(model, problem.data, problem.weighting, max_cells, 1);
    EXPECT_EQ(check.chains, max_cells > 0 ? 0 : 4096);
    EXPECT_GT(check.margins.size(), 8 + 5);
    for (const MarginPair& margin : check.margins) {
      std::vector<double> fitted(margin.fitted.size());
      std::vector<double> observed(fitted.size());
      for (std::size_t s = 0; s < all.states.size(); ++s)
        fitted[cell_in(model, margin, all.states[s])] += all.probabilities[s];
      for (const auto& row : rows) observed[cell_in(model, margin, row)] += 1.0 / 300;
      for (std::size_t cell = 0; cell < fitted.size(); ++cell) {
        EXPECT_NEAR(margin.fitted[cell], fitted[cell], max_cells > 0 ? 1e-12 : 0.03);
        EXPECT_NEAR(margin.observed[cell], observed[cell], 1e-12);
      }
    }
  }
}

}  // namespace
}  // namespace hopfit::testing
