#include "input/relevel.hpp"

#include "testing/text_files.hpp"

namespace hopfit {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::labels_of;
using LabelTable = std::vector<std::vector<std::string>>;

TEST(Relevel, ChoosesBaselinesAndConformsToAModel) {
  DataOptions options;
  CsvData file(TextInput("data.csv", "a,b\n1.0,x\n\n2,NA\n3,z\n"), options);
  Dataset data = file.read(file.header().offered(), {}).data;
  const LabelTable rows = labels_of(data);
  options.baselines = {"a=3.0"};
  choose_baselines(data, options);
  EXPECT_THAT(data.variables[0].levels, ElementsAre("3", "1", "2"));
  EXPECT_EQ(labels_of(data), rows);
  std::vector<Variable> model{{"b", {"z", "y", "x"}}, {"a", {"0", "1", "2", "3", "4"}}};
  EXPECT_EQ(labels_of(conform(data, model, {1, 0}, file, options)),
            (LabelTable{{"x", "1"}, {"?", "2"}, {"z", "3"}}));
  model[0].levels.edit()[0] = "w";
  EXPECT_THAT(testing::refusal([&] {
                conform(data, model, {1, 0}, file, options);
              }),
              HasSubstr("line 5 (row 3), column 'b': the model has no level 'z'"));
}

}  // namespace
}  // namespace hopfit
