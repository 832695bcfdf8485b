#include <cstring>

#include "io/packed/reader.hpp"
#include "io/packed/writer.hpp"
#include "testing/fuzz.hpp"
#include "testing/temp_folder.hpp"
#include "text/fingerprint.hpp"

namespace hopfit {
namespace {

std::filesystem::path fuzzed_packed_path() {
  static const testing::TempFolder folder;
  return folder / "data.hpk";
}

testing::FuzzSeeds packed_seeds() {
  Columns columns(3);
  columns.add(3, std::vector<Level>{0, 2, kMissingLevel});
  columns.add(2, std::vector<Level>{1, 0, 1});
  PackedWriter writer(fuzzed_packed_path());
  writer.append(columns);
  writer.finish(
      {{{"a", {"x", "y", "z"}, Scale::kOrdered, {2, 1, 3}}, {"b", {"0", "1"}}}, {{1, 0, 2}, {}}, "count"});
  return {testing::bytes_of(fuzzed_packed_path())};
}

// Mends the index's checksum, so that damage reaches the code behind it.
void reseal_index(std::string& bytes) {
  PackedHead head{};
  if (bytes.size() < sizeof head) return;
  std::memcpy(&head, bytes.data(), sizeof head);
  if (head.index_offset > bytes.size()) return;
  head.index_checksum = hash_bytes(bytes.data() + head.index_offset, bytes.size() - head.index_offset);
  std::memcpy(bytes.data(), &head, sizeof head);
}

void check_packed(std::string_view input) {
  std::string bytes(input);
  reseal_index(bytes);
  testing::replace_file(fuzzed_packed_path(), bytes);
  const Dataset data = open_packed(fuzzed_packed_path()).data;
  const Columns columns = data.load_all();
  for (std::size_t v = 0; v < columns.size(); ++v) {
    for (std::size_t row = 0; columns[v].word_count() > 0 && row < data.rows; ++row) {
      const Level level = columns[v].at(row);
      testing::ensure(level == kMissingLevel || level < columns[v].levels, "a value is a level");
    }
  }
}

}  // namespace
}  // namespace hopfit

HOPFIT_FUZZ_TARGET(PackedFile, hopfit::packed_seeds(), hopfit::check_packed)
