#include "data/columns.hpp"

#include <algorithm>
#include <array>

#include <numeric>
#include <utility>
#include "data/aligned.hpp"
#include "data/bit_kernels.hpp"
#include "machine/memory.hpp"
#include "model/limits.hpp"

namespace hopfit {

// Blocks that grow with their total. The large ones lie on whole huge pages.
struct Columns::Storage {
  Word* take(std::size_t words) {
    words = whole_octets(std::max<std::size_t>(words, 1));
    if (words > rest.size()) add_block(words);
    return std::exchange(rest, rest.subspan(words)).data();
  }

  void add_block(std::size_t least) {
    constexpr std::size_t kHugePage = 2 << 20;
    std::size_t bytes = std::max(least * sizeof(Word), total / 2);
    const bool is_large = total >= kHugePage / 2;
    if (is_large) bytes = (bytes + kHugePage - 1) / kHugePage * kHugePage;
    const std::size_t alignment = is_large ? kHugePage : 64;
    std::size_t room = bytes + alignment;
    void* start = blocks.emplace_back(std::make_unique_for_overwrite<std::byte[]>(room)).get();
    std::align(alignment, bytes, start, room);
    ask_for_huge_pages(start, bytes);
    rest = {static_cast<Word*>(start), bytes / sizeof(Word)};
    total += bytes;
  }

  std::vector<std::unique_ptr<std::byte[]>> blocks;
  std::span<Word> rest;
  std::size_t total = 0;
};

Level Column::at(std::size_t row) const {
  const auto bit = [&](const Word* bits) { return static_cast<unsigned>(has_row(bits, row)); };
  if (has_missing && bit(missing()) != 0) return kMissingLevel;
  unsigned level = 0;
  for (std::uint32_t b = 0; b < planes(); ++b) level |= bit(plane(b)) << b;
  return static_cast<Level>(level);
}

std::span<Word> Columns::add_unfilled(std::span<const Column> shapes) {
  if (!storage_) storage_ = std::make_shared<Storage>();
  const std::size_t first = size();
  std::size_t count = 0;
  for (const Column& shape : shapes)
    count += columns_.emplace_back(Column{nullptr, plane_words(rows_), shape.levels, shape.has_missing})
                 .word_count();
  Word* const words = storage_->take(count);
  for (std::size_t c = first, used = 0; c < size(); used += columns_[c++].word_count())
    columns_[c].words = words + used;
  return {words, count};
}

std::span<Word> Columns::add(std::uint32_t levels, bool has_missing) {
  const Column shape{.levels = levels, .has_missing = has_missing};
  const std::span<Word> words = add_unfilled({&shape, 1});
  std::ranges::fill(words, 0);
  return words;
}

void Columns::add(std::uint32_t levels, std::span<const Level> values) {
  constexpr std::size_t kBlockRows = 512;
  constexpr unsigned kMissingBit = 15;
  static_assert(kMaxLevels <= 1U << kMissingBit && kMissingLevel >> kMissingBit == 1);
  const bool has_missing =
      std::accumulate(values.begin(), values.end(), Level{0}, std::bit_or<Level>()) >> kMissingBit != 0;
  Word* const words = add(levels, has_missing).data();
  const std::uint32_t planes = plane_count(levels);
  const std::size_t as_they_are = has_missing ? 0 : rows_ / kBlockRows * kBlockRows;
  for (std::uint32_t b = 0; b < planes; ++b)
    keys_to_plane(values.data(), b, as_they_are / 64, words + b * plane_words(rows_));
  for (std::size_t first = as_they_are; first < rows_; first += kBlockRows) {
    std::array<Level, kBlockRows> block{};
    std::ranges::transform(
        values.subspan(first, std::min(kBlockRows, rows_ - first)), block.begin(),
        [](Level value) { return value == kMissingLevel ? Level{1U << kMissingBit} : value; });
    for (std::uint32_t b = 0; b < planes + (has_missing ? 1 : 0); ++b)
      keys_to_plane(block.data(), b < planes ? b : kMissingBit, kBlockRows / 64,
                    words + b * plane_words(rows_) + first / 64);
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

std::vector<Level> Columns::unpack(std::size_t column) const {
  std::vector<Level> values(rows_);
  for (std::size_t row = 0; row < rows_; ++row) values[row] = columns_[column].at(row);
  return values;
}

// The shapes come first, so that the words of many short columns can be copied at once.
void Columns::transfer(ByteWriter& writer) const {
  std::vector<std::uint32_t> shapes(size());
  std::size_t words = 8;  // with a little for what follows
  for (std::size_t c = 0; c < size(); ++c) {
    shapes[c] = 2 * columns_[c].levels + (columns_[c].has_missing ? 1 : 0);
    words += columns_[c].word_count();
  }
  writer(rows_, shapes);
  writer.expect(words * sizeof(Word));
  for (std::size_t c = 0; c < size();) {
    const Word* const first = columns_[c].words;
    std::size_t run = 0;
    for (; c < size() && columns_[c].words == first + run; ++c) run += columns_[c].word_count();
    writer.raw(first, run * sizeof(Word));
  }
}

void Columns::transfer(ByteReader& reader) {
  std::vector<std::uint32_t> codes;
  *this = Columns();
  reader(rows_, codes);
  std::vector<Column> shapes(codes.size());
  std::ranges::transform(codes, shapes.begin(), [](std::uint32_t code) {
    return Column{.levels = code / 2, .has_missing = code % 2 == 1};
  });
  columns_.reserve(shapes.size());
  const std::span<Word> words = add_unfilled(shapes);
  reader.raw(words.data(), words.size_bytes());
}

}  // namespace hopfit
