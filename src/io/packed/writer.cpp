#include "io/packed/writer.hpp"

#include <algorithm>
#include <map>

#include <functional>
#include "machine/control.hpp"
#include "text/fingerprint.hpp"

namespace hopfit {
namespace {

/// A file without a name, which vanishes with the process.
BinaryFile open_scratch_file(const std::filesystem::path& path) {
  BinaryFile file(path, BinaryFile::Mode::kCreate);
  std::filesystem::remove(path);
  return file;
}

/// Adds a plane of `rows` bits, padded with zeros, to `into` from bit `start` on.
void insert_plane(const Word* plane, std::size_t rows, Word* into, std::size_t start) {
  into += start / 64;
  const unsigned shift = start % 64;
  if (shift == 0) return static_cast<void>(std::copy_n(plane, (rows + 63) / 64, into));
  for (std::size_t w = 0; w * 64 < rows; ++w) {
    into[w] |= plane[w] << shift;
    if (plane[w] >> (64 - shift) != 0) into[w + 1] |= plane[w] >> (64 - shift);
  }
}

/// The same for each plane of some rows of a column, whose whole has this shape.
void insert_piece(const Column& piece, std::size_t rows, const Column& whole, Word* into, std::size_t start) {
  for (std::uint32_t b = 0; b < std::min(piece.planes(), whole.planes()); ++b)
    insert_plane(piece.plane(b), rows, into + b * whole.plane_size, start);
  if (piece.has_missing) insert_plane(piece.missing(), rows, into + whole.planes() * whole.plane_size, start);
}

PackedIndex make_index(PackedDescription description, std::size_t rows, std::span<const Column> shapes) {
  PackedIndex index{rows,
                    {},
                    {},
                    {},
                    std::move(description.weights),
                    description.count_column,
                    description.weights_column,
                    description.cluster_column,
                    description.strata_column};
  std::map<std::vector<std::string>, std::uint32_t> places;
  for (std::size_t v = 0; v < shapes.size(); ++v) {
    Variable& variable = description.variables[v];
    const auto [place, is_new] = places.try_emplace(variable.levels.list(), places.size());
    if (is_new) index.level_lists.push_back(variable.levels);
    if (variable.scale != Scale::kNominal && variable.scale != Scale::kNumeric)
      index.orders.emplace_back(v, std::move(variable.scores));
    index.names.push_back(std::move(variable.name));
    index.columns.push_back({0, place->second, shapes[v].has_missing});
  }
  return index;
}

void write_index(BinaryFile& file, PackedIndex& index, std::uint64_t offset) {
  const bool has_design =
      !index.cluster_column.empty() || !index.strata_column.empty() || !index.orders.empty();
  ByteWriter writer;
  writer(index);
  if (has_design) index.transfer_design(writer);
  const Bytes bytes = writer.take();
  PackedHead head{
      {}, has_design ? kPackedDesignVersion : kPackedVersion, offset, hash_bytes(bytes.data(), bytes.size())};
  std::ranges::copy(kPackedSignature, head.signature);
  file.write(offset, bytes);
  file.write(0, to_bytes(head));
}

/// Writes the whole file. gather(first, their shapes, into) puts some columns into a buffer of zeros.
void write_columns(BinaryFile& file, PackedIndex& index, std::span<Column> columns, std::size_t buffer_words,
                   const std::function<void(std::size_t, std::span<const Column>, Word*)>& gather) {
  Stage stage("write", static_cast<double>(columns.size()));
  std::uint64_t offset = sizeof(PackedHead);
  std::vector<Word> buffer;
  for (std::size_t first = 0, last = 0; first < columns.size(); first = last) {
    std::size_t words = 0;
    while (last < columns.size() && words <= buffer_words) words += columns[last++].word_count();
    buffer.assign(words, 0);
    gather(first, columns.subspan(first, last - first), buffer.data());
    for (std::size_t c = first, at = 0; c < last; at += columns[c++].word_count()) {
      columns[c].words = buffer.data() + at;
      index.columns[c].checksum = column_checksum(columns[c]);
    }
    file.write(offset, std::as_bytes(std::span(buffer)));
    offset += words * sizeof(Word);
    stage.reach(static_cast<double>(last));
  }
  write_index(file, index, offset);
}

}  // namespace

PackedWriter::PackedWriter(const std::filesystem::path& path, std::size_t buffer_bytes)
    : buffer_words_(buffer_bytes / sizeof(Word)),
      file_(path, BinaryFile::Mode::kCreate),
      scratch_(open_scratch_file(path.string() + "-rows")) {}

Column PackedWriter::Block::column(std::size_t index) const {
  return column_shape(rows, std::size_t{1} << layouts[index] / 2, layouts[index] % 2 != 0);
}

void PackedWriter::append(const Columns& block) {
  Block& added = blocks_.emplace_back(Block{block.rows(), scratch_size_, {}});
  std::vector<Word> buffer;
  for (std::size_t c = 0; c < block.size(); ++c) {
    added.layouts.push_back(
        static_cast<std::uint8_t>(2 * block[c].planes() + (block[c].has_missing ? 1 : 0)));
    buffer.insert(buffer.end(), block[c].words, block[c].words + block[c].word_count());
    if (buffer.size() < buffer_words_ / 8 && c + 1 < block.size()) continue;
    scratch_.write(scratch_size_, std::as_bytes(std::span(buffer)));
    scratch_size_ += buffer.size() * sizeof(Word);
    buffer.clear();
  }
  rows_ += block.rows();
}

std::vector<Column> PackedWriter::shapes(const std::vector<Variable>& variables) const {
  std::vector<Column> columns;
  columns.reserve(variables.size());
  for (const Variable& variable : variables)
    columns.push_back(column_shape(rows_, variable.levels.size(), false));
  for (const Block& block : blocks_) {
    if (block.layouts.size() != columns.size())
      throw RunError("a block of rows has the wrong number of columns");
    for (std::size_t c = 0; c < columns.size(); ++c) columns[c].has_missing |= block.column(c).has_missing;
  }
  return columns;
}

void PackedWriter::gather(std::size_t first, std::span<const Column> columns, Word* into) {
  std::vector<Word> pieces;
  std::size_t row = 0;
  for (Block& block : blocks_) {
    std::size_t words = 0;
    for (std::size_t c = 0; c < columns.size(); ++c) words += block.column(first + c).word_count();
    pieces.resize(words);
    scratch_.read(block.offset, std::as_writable_bytes(std::span(pieces)));
    block.offset += words * sizeof(Word);

    const Word* from = pieces.data();
    Word* to = into;
    for (std::size_t c = 0; c < columns.size(); to += columns[c++].word_count()) {
      Column piece = block.column(first + c);
      piece.words = std::exchange(from, from + piece.word_count());
      insert_piece(piece, block.rows, columns[c], to, row);
    }
    row += block.rows;
  }
}

void PackedWriter::finish(PackedDescription description) {
  std::vector<Column> columns = shapes(description.variables);
  PackedIndex index = make_index(std::move(description), rows_, columns);
  write_columns(
      file_, index, columns, buffer_words_,
      [&](std::size_t first, std::span<const Column> some, Word* into) { gather(first, some, into); });
}

void write_packed(const std::filesystem::path& path, std::vector<Variable> variables,
                  const Columns& columns) {
  constexpr std::size_t kWordsInCache = 1 << 15;
  std::vector<Column> shapes(columns.size());
  for (std::size_t c = 0; c < shapes.size(); ++c)
    shapes[c] = column_shape(columns.rows(), variables.at(c).levels.size(), columns[c].has_missing);
  PackedIndex index = make_index({std::move(variables)}, columns.rows(), shapes);
  BinaryFile file(path, BinaryFile::Mode::kCreate);
  write_columns(file, index, shapes, kWordsInCache,
                [&](std::size_t first, std::span<const Column> some, Word* into) {
                  for (const Column& shape : some) {
                    insert_piece(columns[first++], columns.rows(), shape, into, 0);
                    into += shape.word_count();
                  }
                });
}

}  // namespace hopfit
