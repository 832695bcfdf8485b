#include <cmath>

#include "hopfit/files.hpp"
#include "hopfit/learn.hpp"
#include "hopfit/simulate.hpp"
#include "hopfit/tables.hpp"
#include "testing/shared_data.hpp"
#include "testing/temp_folder.hpp"
#include "testing/text_files.hpp"

namespace hopfit {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;

Data smokers() {
  return Data(Table{{{"smoke", {"no", "yes"}, {0, 0, 1, 1}}, {"=a:b\\", {"-x", " y:"}, {0, 1, 0, 1}}},
                    {40, 20, 10, 30}});
}

Model saturated(Session& session) {
  return fit(smokers(), Terms::generators({{"=a:b\\", "smoke"}}), {}, session);
}

DataOptions file_at(const std::filesystem::path& path) {
  DataOptions options;
  options.path = path.string();
  return options;
}

const std::filesystem::path kRochdale = std::filesystem::path(HOPFIT_SOURCE_DIR) / "configs/rochdale.csv";

TEST(Values, ASaturatedTableHasItsClosedForms) {
  Session session(1);
  const Model model = saturated(session);
  EXPECT_THAT(model.table("parameters").get<std::string>("term"),
              ElementsAre("smoke", "=a:b\\", "smoke:=a:b\\"));
  EXPECT_NEAR(model.estimates()[2], std::log(6.0), 1e-9);
  const double a = 1 / 40.0, b = 1 / 20.0, c = 1 / 10.0, d = 1 / 30.0;
  EXPECT_THAT(covariance(model, session), Pointwise(DoubleNear(1e-9), {a + c, a, -a - c, a, a + b, -a - b,
                                                                       -a - c, -a - b, a + b + c + d}));
  EXPECT_THAT(fitted_counts(model, smokers(), {}, {}, session).table.get<double>("fitted"),
              Pointwise(DoubleNear(1e-7), {40, 20, 10, 30}));
  EXPECT_THAT(query(model, {{}, {"=a:b\\", "smoke"}}, {}, session).joint.get<double>("probability"),
              Pointwise(DoubleNear(1e-9), {0.4, 0.1, 0.2, 0.3}));
  EXPECT_NEAR(score(model, smokers(), {}, session).log_likelihood[3], std::log(0.3), 1e-9);
}

TEST(Values, DrawsAndImputationsFollowTheModel) {
  Session session(1);
  const Model model = saturated(session);
  std::vector<std::int32_t> codes(20'000);
  sample(model, codes.size(), {{"smoke", "yes"}}, {}, session).rows.copy_codes(1, codes);
  EXPECT_NEAR(static_cast<double>(std::ranges::count(codes, 1)) / 20'000, 0.75, 0.015);
  const Imputation filled =
      impute(model, Data(Table{{{"smoke", {"yes", "no"}, {0, 1}}}}), false, {}, session);
  codes.resize(2);
  filled.completed.copy_codes(1, codes);
  EXPECT_THAT(codes, ElementsAre(1, 0));
  EXPECT_THAT(testing::refusal([&] {
                score(model, Data(Table{{{"smoke", {"pipe"}, {0}}}}), {}, session);
              }),
              HasSubstr("have no column"));
}

TEST(Values, StructuralZerosAndNestedModels) {
  Session session(1);
  const std::vector models{fit(smokers(), Terms::formula("."), {}, session), saturated(session)};
  const double deviance =
      2 * (40 * std::log(40 / 30.0) + 20 * std::log(20 / 30.0) + 10 * std::log(0.5) + 30 * std::log(1.5));
  EXPECT_NEAR(compare(models, std::vector<std::string>{"a", "b"}).models[1].deviance_change, deviance, 1e-7);
  const Data triangle(Table{{{"a", {"0", "1"}, {0, 0, 1}}, {"b", {"0", "1"}, {0, 1, 0}}}, {5, 3, 2}});
  const Model model = fit(triangle, Terms::formula("a + b").without({{{"a", "1"}, {"b", "1"}}}),
                          {.method = Method::kExact}, session);
  EXPECT_THAT(
      query(from_files(to_files(model)), {{}, {"a", "b"}}, {}, session).joint.get<double>("probability"),
      Pointwise(DoubleNear(1e-8), {0.5, 0.3, 0.2, 0.0}));
}

TEST(Values, LearnGivesTheFilesOfTheFileBasedCall) {
  Session session(1);
  const testing::TempFolder folder;
  LearnOptions options{file_at(kRochdale), {}, {}, {folder / "files"}};
  options.selection.bootstrap = 5;
  learn(options, session);
  ModelFiles from_disk = to_files(load_model(folder / "files"));
  ModelFiles in_memory = to_files(learn(read_data(options.data), options.selection, {}, session));
  for (const auto& entry : std::filesystem::directory_iterator(folder / "files")) {
    const std::string name = entry.path().filename();
    if (name == "run.json") continue;
    EXPECT_EQ(from_disk[name], read_text(entry.path())) << name;
    EXPECT_EQ(in_memory[name], read_text(entry.path())) << name;
  }
}

TEST(Values, AwkwardNamesSurviveSaving) {
  Session session(1);
  SelectionOptions selection;
  selection.bootstrap = 3;
  const Model model = learn(smokers(), selection, {}, session);
  const Model loaded = from_files(to_files(model));
  EXPECT_EQ(loaded.variables(), model.variables());
  EXPECT_THAT(loaded.run_json(), HasSubstr("\"bootstrap\": 3,"));
  EXPECT_EQ(loaded.table_names(), model.table_names());
  EXPECT_EQ(to_files(loaded), to_files(model));
  EXPECT_THAT(loaded.table("bootstrap").get<std::string>("to"), ElementsAre("=a:b\\"));
  EXPECT_THAT(testing::refusal([] { from_files({{"../x", ""}}); }), HasSubstr("not the name"));
}

TEST(Values, ASimulationsRowsGiveBackItsModel) {
  Session session(1);
  SimulateOptions design;
  design.rows = 200'000;
  const Terms square = Terms::lattice({2, 2});
  const Simulation made = simulate({"a", "b", "c", "d"}, square, design, session);
  const Model model = fit(made.rows, square, {}, session);
  ASSERT_EQ(model.estimates().size(), 8);
  for (std::size_t j = 0; j < 8; ++j)
    EXPECT_NEAR(model.estimates()[j], made.truth.estimates()[j], 4 * model.std_errors()[j]);
}

// The scores are those that the release printed.
TEST(Values, EveryReleasedFolderOpensWhole) {
  HOPFIT_NEEDS_SHARED_DATA();
  Session session(1);
  const std::filesystem::path release = testing::shared_path("released/0.1.0");
  for (const auto& [name, data, expected] : std::vector<std::tuple<std::string, std::string, double>>{
           {"fitted", "rochdale.csv", -3.52427991},
           {"learned", "rochdale.csv", -3.54719066},
           {"with-zeros", "titanic.hpk", -2.12978840},
           {"simulated", "simulated/data.hpk", -154.637602}}) {
    const ModelFiles files = to_files(load_model(release / name));
    const Scores scores =
        score(from_files(files), read_data(file_at(release / data)), {.memory = 0.01}, session);
    EXPECT_NEAR(scores.mean_pseudo_log_likelihood / expected, 1, 1e-8) << name;
    for (const auto& entry : std::filesystem::directory_iterator(release / name)) {
      const std::string file = entry.path().filename();
      if (file == "data.hpk" || file == "run.json" || file == "edges.csv") continue;
      EXPECT_EQ(files.at(file), read_text(entry.path())) << name << '/' << file;
    }
  }
}

}  // namespace
}  // namespace hopfit
