#include "io/checkpoint/checkpoint_file.hpp"

#include <gmock/gmock.h>

#include "testing/temp_folder.hpp"

namespace hopfit {
namespace {

struct IdleJob final : BatchJob {
  explicit IdleJob(std::size_t batches) : count(batches) {}
  std::string_view kind() const override { return "idle"; }
  std::size_t batch_count() const override { return count; }
  double cost(std::size_t /*batch*/) const override { return 1; }
  Bytes run(std::size_t /*batch*/) const override { return {}; }
  Bytes request(std::size_t /*batch*/) const override { return {}; }
  void accept(std::size_t /*batch*/, std::span<const std::byte> /*result*/) override {}
  std::size_t count;
};

class SavedBatches : public ::testing::Test {
 protected:
  static constexpr std::size_t kBatches = 4;

  void SetUp() override {
    CheckpointFile checkpoint(path, identity);
    checkpoint.begin(IdleJob(kBatches));
    for (std::size_t batch = 0; batch < kBatches; ++batch) {
      checkpoint.save(batch, result_of(batch));
      ends.push_back(std::filesystem::file_size(path));
    }
    whole = BinaryFile(path, BinaryFile::Mode::kRead).read(0, ends.back());
  }

  static Bytes result_of(std::size_t batch) { return Bytes(batch * 5, std::byte(batch + 1)); }

  /// Resumes from these bytes, and saves what is missing. Returns how many batches were there.
  std::size_t resume_from(std::span<const std::byte> bytes) {
    BinaryFile(path, BinaryFile::Mode::kCreate).write(0, bytes);
    CheckpointFile checkpoint(path, identity);
    checkpoint.begin(IdleJob(kBatches));
    std::size_t found = 0;
    for (std::size_t batch = 0; batch < kBatches; ++batch) {
      if (checkpoint.has(batch)) {
        EXPECT_EQ(checkpoint.load(batch), result_of(batch));
        ++found;
      } else {
        checkpoint.save(batch, result_of(batch));
      }
    }
    EXPECT_EQ(BinaryFile(path, BinaryFile::Mode::kRead).read(0, std::filesystem::file_size(path)), whole);
    return found;
  }

  std::size_t records_within(std::size_t bytes) const {
    return std::ranges::upper_bound(ends, bytes) - ends.begin();
  }

  testing::TempFolder folder;
  std::filesystem::path path = folder / "checkpoint";
  RunIdentity identity = {{"the data", "12ab"}, {"--ridge", "0"}};
  std::vector<std::size_t> ends;
  Bytes whole;
};

TEST_F(SavedBatches, ATornFileKeepsItsWholeRecords) {
  for (std::size_t size = 0; size <= whole.size(); ++size) {
    EXPECT_EQ(resume_from(std::span(whole).first(size)), records_within(size)) << size;
  }
}

TEST_F(SavedBatches, ADamagedByteIsNeverBelieved) {
  for (std::size_t at = 0; at < whole.size(); ++at) {
    Bytes damaged = whole;
    damaged[at] ^= std::byte(1 << at % 8);
    if (at < std::string_view("hopfit checkpoint 1\n").size()) {
      EXPECT_THROW(resume_from(damaged), InputError);
    } else {
      EXPECT_EQ(resume_from(damaged), records_within(at)) << at;
    }
  }
}

TEST_F(SavedBatches, AnotherRunIsRefusedByNamingTheChange) {
  using ::testing::HasSubstr;
  const auto resume = [&] { CheckpointFile(path, {{"the data", "34cd"}, {"--ridge", "2"}}); };
  EXPECT_THAT(resume, ::testing::ThrowsMessage<InputError>(HasSubstr("--ridge and the data changed")));
  EXPECT_EQ(std::filesystem::file_size(path), whole.size());
}

TEST_F(SavedBatches, AnotherVersionsBatchesAreDoneAgain) {
  Bytes older = whole;
  older[std::string_view("hopfit checkpoint ").size()] = std::byte{'1'};
  EXPECT_EQ(resume_from(older), 0);
  EXPECT_FALSE(CheckpointFile(path, identity).is_outdated());

  identity[kVersionKey] = "next";
  identity["--new-option"] = "0";
  EXPECT_TRUE(CheckpointFile(path, identity).is_outdated());
  identity["--ridge"] = "2";
  EXPECT_THROW(CheckpointFile(path, identity), InputError);
}

TEST_F(SavedBatches, AStepsLastSnapshotIsKeptBesideThem) {
  for (const int state : {1, 2}) CheckpointFile(path, identity).save_snapshot(7, to_bytes(state));
  CheckpointFile checkpoint(path, identity);
  EXPECT_EQ(checkpoint.load_snapshot(7), to_bytes(2));
  EXPECT_FALSE(checkpoint.load_snapshot(8));
  checkpoint.begin(IdleJob(kBatches));
  EXPECT_EQ(checkpoint.load(3), result_of(3));
}

TEST_F(SavedBatches, ResultsBelongToOneJobOfTheRun) {
  CheckpointFile checkpoint(path, identity);
  checkpoint.begin(IdleJob(kBatches));
  EXPECT_TRUE(checkpoint.has(0));
  checkpoint.begin(IdleJob(kBatches));
  EXPECT_FALSE(checkpoint.has(0));
  EXPECT_THROW(CheckpointFile(path, identity), InputError);  // it is in use
}

TEST_F(SavedBatches, ResultsBelongToAJobOfTheirSize) {
  CheckpointFile other_batches(path, identity);
  other_batches.begin(IdleJob(kBatches + 1));
  EXPECT_FALSE(other_batches.has(0));
}

}  // namespace
}  // namespace hopfit
