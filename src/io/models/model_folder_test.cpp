#include "io/models/model_folder.hpp"

#include <cmath>
#include <limits>
#include <random>

#include "io/csv/csv_writer.hpp"
#include "io/file/output_file.hpp"
#include "testing/temp_folder.hpp"
#include "testing/text_files.hpp"
#include "text/json.hpp"

namespace hopfit {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Distribution model_from(std::string_view parameters) {
  return read_model_tables(TextInput("variables.csv", "variable,level\na,0\na,1\nb,x\nb,y\nb,z\n"),
                           TextInput("parameters.csv", parameters));
}

std::string awkward_text(std::mt19937& random, std::size_t number) {
  static constexpr std::string_view kPieces[] = {"\"", ",",        ":", "\n", "\r\n", "\\", "=",
                                                 "-",  "+",        "@", " ",  ";",    "\t", "|",
                                                 "#",  "<script>", "é", "NA", "1"};
  std::string text;
  for (auto pieces = random() % 4; pieces > 0; --pieces) text += kPieces[random() % std::size(kPieces)];
  return text.insert(random() % 2 == 0 ? 0 : text.size(), std::string(1, static_cast<char>('p' + number)));
}

TEST(ModelFolder, AnyNamesAndNumbersRoundTrip) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const testing::TempFolder folder;
    std::mt19937 random(seed);
    Distribution model;
    for (std::size_t v = 0; v < 4; ++v) {
      model.variables.push_back({awkward_text(random, v), {}});
      for (auto l = random() % 4; l > 0; --l) model.variables[v].levels.push_back(awkward_text(random, l));
    }
    model.terms = TermSet::generated_by(level_counts(model.variables), {{0, 1, 2}, {2, 3}});
    for (std::size_t p = 0; p < model.terms.parameter_count(); ++p) {
      model.parameters.push_back(std::normal_distribution()(random));
      model.std_errors.push_back(std::exp(20 * model.parameters[p]));
      model.statuses.push_back(p % 3 == 0 ? Status::kBoundary : Status::kOk);
    }
    write_model_folder(model, folder.path());
    const Distribution back = read_model_folder(folder.path());
    ASSERT_EQ(back.variables, model.variables) << seed;
    ASSERT_EQ(back.parameters, model.parameters) << seed;
    ASSERT_EQ(back.std_errors, model.std_errors) << seed;
    ASSERT_EQ(back.statuses, model.statuses) << seed;
  }
}

TEST(ModelFolder, WritesTheDocumentedText) {
  const testing::TempFolder folder;
  Distribution model;
  model.variables = {{"=a", {"0", "-1"}}, {"b:c", {"x", "y,z"}}};
  model.terms = TermSet::generated_by({2, 2}, {{0, 1}});
  model.parameters = {0.1, 2, -3};
  model.std_errors = {0.5, std::numeric_limits<double>::quiet_NaN(), 1};
  model.statuses = {Status::kOk, Status::kBoundary, Status::kOk};
  write_model_folder(model, folder.path());
  EXPECT_EQ(read_text(folder / "parameters.csv"),
            "term,levels,estimate,std_error,status\n\\=a,-1,0.1,0.5,ok\nb\\:c,\"y,z\",2,NA,boundary\n"
            "\\=a:b\\:c,\"\\-1:y,z\",-3,1,ok\n");
  EXPECT_EQ(read_text(folder / "edges.csv"), "from,to,strength,sign,weight\n\\=a,b\\:c,1.5,-1,-1.5\n");
}

TEST(ModelFolder, EdgeStrengthIsTheNormOfTheSumToZeroTable) {
  const testing::TempFolder folder;
  write_model_folder(model_from("term,levels,estimate\na:b,1:z,6\n"), folder.path());
  // The table is (1, 1, -2; -1, -1, 2), whose norm is the root of 12.
  EXPECT_THAT(read_text(folder / "edges.csv"), HasSubstr("a,b,3.4641016151377"));
}

TEST(ModelFolder, ReadsAHandWrittenModel) {
  const Distribution model = model_from("estimate;term;levels\n1,5;b:a;z:1\n-2;a;1\n");
  EXPECT_THAT(model.parameters, ElementsAre(-2, 0, 0, 0, 1.5));
  EXPECT_TRUE(model.std_errors.empty());
  EXPECT_THAT(model_from("term,levels,estimate,std_error\na,1,2,NaN\n").std_errors[0], ::testing::IsNan());
  const std::pair<std::string, std::string_view> faults[] = {
      {"a,0,1", "baseline"},       {"c,1,1", "no variable 'c'"}, {"a:b,1,1", "one level for each"},
      {"a,1,NA", "finite number"}, {"a:a,1:1,1", "twice"},       {"a,1,1\na,1,2", "line 3: an earlier line"},
  };
  for (const auto& fault : faults) {
    EXPECT_THAT(testing::refusal([&] { model_from("term,levels,estimate\n" + fault.first); }),
                HasSubstr(fault.second));
  }
}

TEST(CsvWriter, KeepsChunksInOrderAndReportsAFullDisk) {
  const testing::TempFolder folder;
  const auto count = [](CsvText& csv, std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) csv.integer(static_cast<std::int64_t>(i)).end_row();
  };
  std::string expected = "i\n";
  for (int i = 0; i < 1000; ++i) expected += std::to_string(i) + '\n';
  write_csv(folder / "rows.csv", "i", 1000, count, 7);
  EXPECT_EQ(read_text(folder / "rows.csv"), expected);
  EXPECT_THROW(write_csv("/dev/full", "i", 3, count), RunError);
  EXPECT_THROW(write_csv("/dev/full", "i", 100000, count), RunError);
}

TEST(Json, RoundTripsInOrder) {
  Json json = Json::object({{"z", 1}, {"a", std::vector<std::string>{"x\"y"}}, {"nan", std::nan("")}});
  json.set("z", 0.25).add("yes", true);
  const Json back = Json::parse(json.dump(), "run.json");
  EXPECT_EQ(back.members()[0].key, "z");
  EXPECT_EQ(back["z"].number(), 0.25);
  EXPECT_EQ(back["a"].items().at(0).string(), "x\"y");
  EXPECT_TRUE(back["nan"].is_null() && back["yes"].boolean());
  EXPECT_THROW(Json::parse(std::string(100000, '['), "run.json"), InputError);
}

}  // namespace
}  // namespace hopfit
