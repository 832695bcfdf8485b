#include "io/checkpoint/checkpoint_file.hpp"
#include "testing/fuzz.hpp"
#include "testing/temp_folder.hpp"

namespace hopfit {
namespace {

// No job is begun here, and until one is, batch 0 is the record that holds the identity.
constexpr std::size_t kFuzzedBatches = 4;

std::filesystem::path fuzzed_checkpoint_path() {
  static const testing::TempFolder folder;
  return folder / "checkpoint";
}

CheckpointFile open_fuzzed_checkpoint() { return {fuzzed_checkpoint_path(), {{"the data", "1234"}}}; }

testing::FuzzSeeds checkpoint_seeds() {
  CheckpointFile checkpoint = open_fuzzed_checkpoint();
  for (std::size_t batch = 1; batch < kFuzzedBatches; ++batch) checkpoint.save(batch, to_bytes(batch));
  return {testing::bytes_of(fuzzed_checkpoint_path())};
}

void check_checkpoint(std::string_view input) {
  testing::replace_file(fuzzed_checkpoint_path(), input);
  open_fuzzed_checkpoint().save(kFuzzedBatches, to_bytes(kFuzzedBatches));
  const CheckpointFile checkpoint = open_fuzzed_checkpoint();
  testing::ensure(checkpoint.has(kFuzzedBatches), "a result saved after damage is kept");
  for (std::size_t batch = 1; batch <= kFuzzedBatches; ++batch) {
    testing::ensure(!checkpoint.has(batch) || checkpoint.load(batch) == to_bytes(batch),
                    "a result is whole or absent");
  }
}

}  // namespace
}  // namespace hopfit

HOPFIT_FUZZ_TARGET(Checkpoint, hopfit::checkpoint_seeds(), hopfit::check_checkpoint)
