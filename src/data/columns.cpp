#include "data/columns.hpp"

#include <algorithm>
#include <memory_resource>

namespace hopfit {

struct Columns::Storage {
  std::pmr::monotonic_buffer_resource arena;
};

Level Column::at(std::size_t row) const {
  const auto bit = [&](const Word* bits) { return static_cast<unsigned>(has_row(bits, row)); };
  if (has_missing && bit(missing()) != 0) return kMissingLevel;
  unsigned level = 0;
  for (std::uint32_t b = 0; b < planes(); ++b) level |= bit(plane(b)) << b;
  return static_cast<Level>(level);
}

std::span<Word> Columns::add(std::uint32_t levels, bool has_missing) {
  if (!storage_) storage_ = std::make_shared<Storage>();
  Column column{nullptr, plane_words(rows_), levels, has_missing};
  const std::size_t count = column.word_count();
  auto* words =
      static_cast<Word*>(storage_->arena.allocate(std::max<std::size_t>(count, 1) * sizeof(Word), 64));
  std::fill_n(words, count, Word{0});
  column.words = words;
  columns_.push_back(column);
  return {words, count};
}

void Columns::add(std::uint32_t levels, std::span<const Level> values) {
  const std::span<Word> words = add(levels, std::ranges::find(values, kMissingLevel) != values.end());
  const std::size_t plane_size = plane_words(rows_);
  const std::uint32_t planes = plane_count(levels);
  for (std::size_t row = 0; row < rows_; ++row) {
    const Word bits = values[row] == kMissingLevel ? Word{1} << planes : values[row];
    for (std::size_t b = 0; b * plane_size < words.size(); ++b) {
      words[b * plane_size + row / 64] |= (bits >> b & 1) << (row % 64);
    }
  }
}

void Columns::add_rows_of(const Column& from, std::span<const std::size_t> chosen) {
  const std::span<Word> words = add(from.levels, from.has_missing);
  const std::size_t plane_size = plane_words(rows_);
  for (std::uint32_t b = 0; b * plane_size < words.size(); ++b) {
    const Word* const plane = from.plane(b);
    for (std::size_t first = 0; first < chosen.size(); first += 64) {
      Word word = 0;
      for (std::size_t bit = 0, bits = std::min<std::size_t>(chosen.size() - first, 64); bit < bits; ++bit)
        word |= static_cast<Word>(has_row(plane, chosen[first + bit])) << bit;
      words[b * plane_size + first / 64] = word;
    }
  }
}

Columns Columns::select(std::span<const VariableId> columns) const {
  Columns selected(rows_);
  selected.storage_ = storage_;
  selected.columns_.reserve(columns.size());
  for (const VariableId column : columns) selected.columns_.push_back(columns_[column]);
  return selected;
}

std::vector<Level> Columns::row(std::size_t index) const {
  std::vector<Level> levels(size());
  for (std::size_t v = 0; v < size(); ++v) levels[v] = columns_[v].at(index);
  return levels;
}

std::vector<Level> Columns::unpack(std::size_t column) const {
  std::vector<Level> values(rows_);
  for (std::size_t row = 0; row < rows_; ++row) values[row] = columns_[column].at(row);
  return values;
}

void Columns::transfer(ByteWriter& writer) const {
  writer(rows_, size());
  for (const Column& column : columns_) {
    writer(column.levels, column.has_missing);
    writer.raw(column.words, column.word_count() * sizeof(Word));
  }
}

void Columns::transfer(ByteReader& reader) {
  std::size_t count = 0;
  *this = Columns();
  reader(rows_, count);
  while (size() < count) {
    Column column;
    reader(column.levels, column.has_missing);
    const std::span<Word> words = add(column.levels, column.has_missing);
    reader.raw(words.data(), words.size_bytes());
  }
}

}  // namespace hopfit
