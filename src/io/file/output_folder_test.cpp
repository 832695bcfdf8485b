#include "io/file/output_folder.hpp"

#include <gmock/gmock.h>

#include "io/file/output_file.hpp"
#include "io/file/text_input.hpp"
#include "testing/temp_folder.hpp"

namespace hopfit {
namespace {

class ModelFolderOutput : public ::testing::Test {
 protected:
  static void stage(const OutputFolder& folder, const std::string& text) {
    write_file(folder.staging() / "variables.csv", text);
    write_file(folder.staging() / "parameters.csv", text);
  }

  void save(const std::string& text, bool force) {
    OutputFolder folder({.path = out, .force = force});
    stage(folder, text);
    folder.commit();
  }

  static void expect_refused(const OutputOptions& options, const std::string& naming) {
    EXPECT_THAT([&] { OutputFolder{options}; },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(naming)));
  }

  testing::TempFolder parent;
  std::filesystem::path out = parent / "model";
  std::filesystem::path work = parent / "model.unfinished";
};

TEST_F(ModelFolderOutput, AppearsOnlyWhenCommitted) {
  stage(OutputFolder({.path = out}), "lost");
  EXPECT_TRUE(std::filesystem::is_empty(parent.path()));
  save("kept", false);
  EXPECT_EQ(read_text(out / "parameters.csv"), "kept");
  EXPECT_FALSE(std::filesystem::exists(work));
}

TEST_F(ModelFolderOutput, TakesAnEmptyFolderThroughALinkAndASlash) {
  std::filesystem::create_directory(parent / "real");
  std::filesystem::create_directory_symlink("real", out);
  out += "/";
  save("kept", false);
  EXPECT_EQ(read_text(parent / "real/parameters.csv"), "kept");
}

TEST_F(ModelFolderOutput, ForceReplacesTheModelAndKeepsOtherFiles) {
  save("first", false);
  write_file(out / "regions.csv", "of the first model");
  std::filesystem::create_directory(out / "notes");
  write_file(out / "notes/mine.txt", "mine");
  std::filesystem::create_symlink("nowhere", out / "link");
  expect_refused({.path = out}, "--force");
  stage(OutputFolder({.path = out, .force = true}), "failed");
  EXPECT_EQ(read_text(out / "parameters.csv"), "first");
  save("second", true);
  EXPECT_EQ(read_text(out / "parameters.csv"), "second");
  EXPECT_EQ(read_text(out / "notes/mine.txt"), "mine");
  EXPECT_TRUE(std::filesystem::is_symlink(out / "link"));
  EXPECT_FALSE(std::filesystem::exists(out / "regions.csv"));
}

TEST_F(ModelFolderOutput, NeverTakesWhatIsNotAModel) {
  std::filesystem::create_directory(out);
  write_file(out / "edges.csv", "the user's graph");
  expect_refused({.path = out, .force = true}, "not a model");
  expect_refused({.path = out / "edges.csv", .force = true}, "is a file");
  expect_refused({.path = out / "edges.csv/model"}, "cannot be written");
  EXPECT_EQ(read_text(out / "edges.csv"), "the user's graph");
}

TEST_F(ModelFolderOutput, KeepsACheckpointUntilTheEnd) {
  write_file(OutputFolder({.path = out}).checkpoint(), "hours of work");
  expect_refused({.path = out}, "--resume");
  OutputFolder resumed({.path = out, .resume = true});
  EXPECT_EQ(read_text(resumed.checkpoint()), "hours of work");
  resumed.commit();
  EXPECT_FALSE(std::filesystem::exists(resumed.checkpoint()));
}

TEST_F(ModelFolderOutput, RestoresAModelThatAKilledRunHadMovedAside) {
  save("first", false);
  std::filesystem::create_directory(work);
  std::filesystem::rename(out, work / "old");
  expect_refused({.path = out}, "--force");
  EXPECT_EQ(read_text(out / "parameters.csv"), "first");
}

TEST_F(ModelFolderOutput, HasOneWriterAtATime) {
  OutputFolder first({.path = out});
  stage(first, "first");
  expect_refused({.path = out, .force = true}, "another run");
  first.commit();
  EXPECT_EQ(read_text(out / "parameters.csv"), "first");
}

}  // namespace
}  // namespace hopfit
