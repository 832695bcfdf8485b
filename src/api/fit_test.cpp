#include <cmath>

#include "hopfit/fit.hpp"
#include "testing/text_files.hpp"

namespace hopfit {
namespace {

Table two_by_two_table() {
  return {{{"a", {"no", "yes"}, {0, 0, 1, 1}}, {"b", {"y", "x"}, {0, 1, 0, 1}}}, {4, 2, 1, 3}};
}

FitResult fit_saturated(const Table& table) {
  Session session(1);
  ModelOptions model;
  model.formula = "a*b";
  return fit(table, model, {}, session);
}

TEST(FitTable, GivesTheLogOddsRatioWithTheCallersBaselines) {
  const FitResult result = fit_saturated(two_by_two_table());
  ASSERT_EQ(result.parameters.size(), 3);
  EXPECT_EQ(result.parameters[2].levels, "yes:x");
  EXPECT_NEAR(result.parameters[2].estimate, std::log(6.0), 1e-9);
  EXPECT_NEAR(result.parameters[2].std_error, std::sqrt(1 / 4.0 + 1 / 2.0 + 1 + 1 / 3.0), 1e-6);
}

TEST(FitTable, RefusesAMalformedTable) {
  const auto refusal = [](const auto& damage) {
    Table table = two_by_two_table();
    damage(table);
    return testing::refusal([&] { fit_saturated(table); });
  };
  using ::testing::HasSubstr;
  EXPECT_THAT(refusal([](Table& table) { table.columns[1].values[2] = 2; }), HasSubstr("row 3, column 'b'"));
  EXPECT_THAT(refusal([](Table& table) { table.columns[1].values.pop_back(); }), HasSubstr("needs 4 values"));
  EXPECT_THAT(refusal([](Table& table) { table.counts[0] = 0.5; }), HasSubstr("whole number"));
  EXPECT_THAT(refusal([](Table& table) { table.weights = {1}; }), HasSubstr("one a row"));
  EXPECT_THAT(refusal([](Table& table) { table.columns.clear(); }), HasSubstr("needs columns"));
}

}  // namespace
}  // namespace hopfit
