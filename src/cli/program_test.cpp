#include "cli/program.hpp"

#include <gmock/gmock.h>

#include <filesystem>

#include "cli/arguments.hpp"
#include "hopfit/error.hpp"
#include "io/file/output_file.hpp"
#include "options/shared_options.hpp"
#include "testing/temp_folder.hpp"

namespace hopfit::cli {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class CommandTable : public ::testing::Test {
 protected:
  void run(std::vector<std::string> words) {
    estimator = {};
    Command command("try", "A command for the tests");
    command.option("DATA", data.path, "The data").required();
    command.option("OTHERS", others, "More files");
    add_data_options(command, data);
    add_model_options(command, model);
    add_estimator_options(command, estimator);
    command.run = [&](Invocation& call) {
      settings = call.settings;
      return kExitDone;
    };
    words.insert(words.begin(), "try");
    Session session(1);
    run_program({command}, words, session);
  }

  void expect_refused(const std::vector<std::string>& words, const std::string& naming) {
    EXPECT_THAT([&] { run(words); }, ThrowsMessage<InputError>(HasSubstr(naming)));
  }

  std::string config(const std::string& text) {
    write_file(folder / "run.toml", text);
    return folder / "run.toml";
  }

  testing::TempFolder folder;
  DataOptions data;
  ModelOptions model;
  EstimatorOptions estimator;
  std::vector<std::string> others;
  Json settings;
};

TEST_F(CommandTable, SetsFieldsOfEveryKind) {
  run({"--drop", "id, x*", "d.csv", "--periodic", "--merge=best", "--ridge", "0.5", "--seed", "1e3",
       "--baseline", "a=1,2", "--baseline", "b=[x]", "--na", "-9,", "e", "f", "--threads", "3"});
  EXPECT_EQ(data.path, "d.csv");
  EXPECT_THAT(others, ElementsAre("e", "f"));
  EXPECT_THAT(data.drop, ElementsAre("id, x*"));
  EXPECT_THAT(data.baselines, ElementsAre("a=1,2", "b=[x]"));
  EXPECT_THAT(data.na.value(), ElementsAre("-9", ""));
  EXPECT_TRUE(model.periodic);
  EXPECT_EQ(estimator.merge, Merge::kBest);
  EXPECT_EQ(estimator.ridge, 0.5);
  EXPECT_EQ(estimator.seed, 1000);
  EXPECT_EQ(settings["merge"].string(), "best");
  EXPECT_EQ(settings["solver"].string(), "auto");
  EXPECT_EQ(settings["threads"].number(), 3);
}

TEST_F(CommandTable, KeepsOddValuesAsTheyAre) {
  run({"-", "--na", "", "--columns", "[ab]", "--count", "{}"});
  EXPECT_EQ(data.path, "-");
  EXPECT_THAT(data.na.value(), ElementsAre(""));
  EXPECT_THAT(data.columns, ElementsAre("[ab]"));
  EXPECT_EQ(data.count, "{}");
}

TEST_F(CommandTable, NamesARadiusInTwoWays) {
  run({"d", "--method", "one-hop"});
  EXPECT_EQ(std::pair(estimator.method, estimator.hops), std::pair(Method::kHops, 1));
  run({"d", "--hops", "5"});
  EXPECT_EQ(std::pair(estimator.method, estimator.hops), std::pair(Method::kHops, 5));
  expect_refused({"d", "--hops", "3", "--method", "pseudo"}, "give one of them");
}

TEST(CommandHelp, ShowsWhatIsRequiredAndTheDefaults) {
  Command command("try", "A command for the tests");
  command.option("DATA", command.state<std::string>(), "The data").required();
  command.option("--rows N", command.state<int>(), "How many").required();
  command.option("--share P", command.state<double>() = 0.25, "How much");
  EXPECT_THAT(command.help(), HasSubstr("\nUsage: hopfit try DATA --rows N [OPTIONS]\n"));
  EXPECT_THAT(command.help(), HasSubstr("  How many\n  --share P                How much [0.25]\n"));
}

TEST_F(CommandTable, NamesWhatIsWrong) {
  expect_refused({}, "DATA is needed");
  expect_refused({"d", "--mehtod", "pseudo"}, "did you mean '--method'");
  expect_refused({"d", "--merge", "median"}, "--merge is 'median'; give one of weighted, mean, best, owner");
  expect_refused({"d", "--ridge", "nan"}, "--ridge is 'nan'");
  expect_refused({"d", "--seed", "-1"}, "--seed is '-1'");
  expect_refused({"d", "--hops", "9999999999"}, "at most");
  expect_refused({"d", "--ridge", "1", "--ridge", "2"}, "--ridge");
  expect_refused({"d", "--ridge"}, "--ridge");
}

TEST_F(CommandTable, ReadsAConfigFileWhichTheCommandLineOverrules) {
  const std::string path = config(
      "\xEF\xBB\xBF# a run\r\ndata = 'in/d.csv'\r\nlattice = '3x3'\nhops = 3\nridge = 2\nno_header = true\n"
      "order = 3\ndrop = [\n'a,b',\n\"c#d\"]\nmerge = 'mean'\n");
  run({"--config", path, "--graph", "g.dot", "--method", "pseudo", "--merge", "owner"});
  EXPECT_EQ(data.path, folder / "in/d.csv");
  EXPECT_TRUE(data.no_header);
  EXPECT_THAT(data.drop, ElementsAre("a,b", "c#d"));
  EXPECT_EQ(std::tuple(model.lattice, model.graph, model.order), std::tuple("", "g.dot", "3"));
  EXPECT_EQ(estimator.method, Method::kPseudo);
  EXPECT_EQ(estimator.merge, Merge::kOwner);
  EXPECT_EQ(estimator.ridge, 2);
}

TEST_F(CommandTable, RefusesBadConfigFiles) {
  expect_refused({"d", "--config", config("seed = 1\nrigde = 1\n")}, "line 2: try has no option 'rigde'");
  expect_refused({"d", "--config", config("seed = \n")}, "line 1");
  expect_refused({"d", "--config", config("seed = [1, 2]\n")}, "seed takes one value");
  expect_refused({"d", "--config", config("periodic = 'no'\n")}, "give true or false");
  expect_refused({"d", "--config", folder / "absent.toml"}, "absent.toml");
}

}  // namespace
}  // namespace hopfit::cli
