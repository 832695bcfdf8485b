#include <gmock/gmock.h>

#include <random>

#include "data/shipped_columns.hpp"
#include "io/packed/reader.hpp"
#include "io/packed/writer.hpp"
#include "parallel/crew.hpp"
#include "testing/temp_folder.hpp"
#include "text/fingerprint.hpp"

namespace hopfit {
namespace {

class PackedFile : public ::testing::Test {
 protected:
  /// Writes random columns, in blocks of random sizes.
  void write_random(std::size_t rows, std::size_t width, std::size_t buffer_bytes) {
    variables.assign(width, {});
    values.assign(width, {});
    for (std::size_t v = 0; v < width; ++v) invent_column(v, rows);
    PackedWriter writer(path, buffer_bytes);
    for (std::size_t first = 0; first < rows;) {
      Columns block(std::min<std::size_t>(rows - first, 1 + random() % 700));
      for (std::size_t v = 0; v < width; ++v)
        block.add(variables[v].levels.size(), std::span(values[v]).subspan(first, block.rows()));
      writer.append(block);
      first += block.rows();
    }
    writer.finish({variables, {std::vector<double>(rows, 3), {}}, "n"});
  }

  void invent_column(std::size_t v, std::size_t rows) {
    const std::size_t levels = std::array{1, 2, 2, 3, 4, 5, 21}[random() % 7];
    variables[v].name = std::to_string(v);
    for (std::size_t level = 0; level < levels; ++level) variables[v].levels.push_back(std::to_string(level));
    for (std::size_t row = 0; row < rows; ++row) values[v].push_back(random() % levels);
    if (random() % 2 == 0) values[v][random() % rows] = kMissingLevel;
  }

  Bytes file_bytes() const {
    return BinaryFile(path, BinaryFile::Mode::kRead).read(0, std::filesystem::file_size(path));
  }

  Columns read_from(std::span<const std::byte> bytes) const {
    BinaryFile(path, BinaryFile::Mode::kCreate).write(0, bytes);
    if (!is_packed_file(path)) throw InputError("not packed");
    return open_packed(path).data.load_all();
  }

  testing::TempFolder folder;
  std::filesystem::path path = folder / "data.hpk";
  std::mt19937 random{5};
  std::vector<Variable> variables;
  std::vector<std::vector<Level>> values;
};

TEST_F(PackedFile, GivesBackWhatWasWritten) {
  for (const std::size_t rows : {1, 63, 64, 512, 513, 3000}) {
    write_random(rows, 12, rows % 2 == 0 ? 500 : 1 << 20);
    const PackedData packed = open_packed(path);
    EXPECT_EQ(packed.data.variables, variables);
    EXPECT_EQ(packed.data.weights.counts, std::vector<double>(rows, 3));
    EXPECT_EQ(packed.count_column, "n");
    const std::vector<VariableId> chosen = {11, 0, 1, 2, 3, 4, 5, 8, 8, 9, 7};
    const Columns columns = packed.data.source->load(chosen);
    for (std::size_t i = 0; i < chosen.size(); ++i) EXPECT_EQ(columns.unpack(i), values[chosen[i]]);
  }
}

TEST_F(PackedFile, AWorkerReadsItsOwnColumnsIfTheyAreTheSame) {
  write_random(30'000, 12, 1 << 20);
  const PackedData packed = open_packed(path);
  const Session session(1);
  const ActiveSession active(session);
  const ShippedColumns asked(*packed.data.source, {11, 0, 5, 3, 7});
  const Bytes located = to_bytes(asked);
  EXPECT_LT(located.size(), 500);
  const Columns some = from_bytes<ShippedColumns>(located).load(std::vector<VariableId>{2, 0});
  EXPECT_EQ(some.unpack(0), values[5]);
  EXPECT_EQ(some.unpack(1), values[11]);

  Crew::of(session).workers_read = false;
  const Bytes sent = to_bytes(asked);
  Bytes changed = file_bytes();
  std::ranges::fill(std::span(changed).subspan(sizeof(PackedHead)), std::byte{0});
  BinaryFile(path, BinaryFile::Mode::kUpdate).write(0, changed);
  EXPECT_THROW(from_bytes<ShippedColumns>(located).load(), OutOfReach);
  EXPECT_EQ(from_bytes<ShippedColumns>(sent).load().unpack(4), values[7]);
}

TEST_F(PackedFile, NoticesAnyDamagedByteAndAnyCut) {
  write_random(20, 4, 1 << 20);
  const Bytes whole = file_bytes();
  for (std::size_t at = 0; at < whole.size(); ++at) {
    Bytes damaged = whole;
    damaged[at] ^= std::byte(1 << random() % 8);
    EXPECT_THROW(read_from(damaged), InputError) << at;
    EXPECT_THROW(read_from(std::span(whole).first(at)), InputError) << at;
  }
}

TEST_F(PackedFile, RefusesAValueThatIsNoLevel) {
  Columns columns(3);
  columns.add(4, std::vector<Level>{0, 3, 1});
  write_packed(path, {{"x", {"a", "b", "c"}}}, columns);
  EXPECT_THROW(open_packed(path).data.load_all(), InputError);
}

TEST_F(PackedFile, AllocatesNothingForAHugeClaim) {
  write_random(20, 4, 1 << 20);
  const Bytes whole = file_bytes();
  auto head = from_bytes<PackedHead>(whole);
  for (const std::size_t field : {0, 8}) {  // the rows, and the number of names
    Bytes bytes = whole;
    bytes[head.index_offset + field + 4] = std::byte{0x7F};
    head.index_checksum = hash_bytes(&bytes[head.index_offset], bytes.size() - head.index_offset);
    std::ranges::copy(to_bytes(head), bytes.begin());
    EXPECT_THROW(read_from(bytes), InputError);
  }
}

}  // namespace
}  // namespace hopfit
