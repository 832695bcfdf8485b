#include "io/csv/csv_writer.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/file/output_file.hpp"
#include "model/shards.hpp"
#include "text/escape.hpp"

namespace hopfit {
namespace {

// Semicolons and tabs too, since some spreadsheets split on them and would see a formula in what follows.
bool needs_quotes(std::string_view cell) {
  const auto special = [](char c) {
    return c == ',' || c == '"' || c == '\n' || c == '\r' || c == ';' || c == '\t';
  };
  return !cell.empty() && (cell.front() == ' ' || cell.back() == ' ' || std::ranges::any_of(cell, special));
}

// Characters that need no quotes and no escape anywhere in a cell: letters, digits and most of UTF-8.
constexpr auto kIsOrdinary = [] {
  std::array<bool, 256> flags{};
  for (std::size_t c = 0; c < flags.size(); ++c) flags[c] = (c >= 'A' && c != '\\') || (c >= '.' && c <= '9');
  return flags;
}();

// Advances `out`, and returns whether all the characters were ordinary.
bool copy_plain(std::string_view text, char*& out) {
  bool is_plain = true;
  char* next = out;
  for (const char c : text) is_plain &= kIsOrdinary[static_cast<unsigned char>(*next++ = c)];
  out = next;
  return is_plain;
}

constexpr std::size_t kLongestNumber = 32;

struct DigitsTask {
  static constexpr std::string_view kKind = "write";
  using Round = NoRound;
  using Request = CsvText;
  using Result = std::string;

  static std::string run(NoRound /*round*/, const CsvText& csv) { return csv.with_numbers(); }
};

char* write_digits(char* out, double value) { return fmt::format_to(out, FMT_COMPILE("{}"), value); }

}  // namespace

char* CsvText::room(std::size_t bytes) {
  if (buffer_.size() < size_ + bytes) buffer_.resize(2 * (size_ + bytes));
  return buffer_.data() + size_;
}

CsvText& CsvText::end_cell(char* end) {
  *end = ',';
  size_ = static_cast<std::size_t>(end + 1 - buffer_.data());
  return *this;
}

CsvText& CsvText::text(std::string_view cell) {
  char* out = room(2 * cell.size() + 4);
  if (char* end = out; copy_plain(cell, end)) return end_cell(end);
  const bool in_quotes = needs_quotes(cell);
  if (in_quotes) *out++ = '"';
  if (looks_like_formula(cell)) *out++ = '\\';
  for (const char c : cell) {
    if (c == '"') *out++ = c;
    *out++ = c;
  }
  if (in_quotes) *out++ = '"';
  return end_cell(out);
}

CsvText& CsvText::texts(std::span<const std::string_view> cells) {
  for (const std::string_view cell : cells) text(cell);
  return *this;
}

CsvText& CsvText::names(std::span<const std::string_view> parts) {
  std::size_t length = 1;
  for (const std::string_view part : parts) length += part.size() + 1;
  char* out = room(length);
  bool is_plain = true;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) *out++ = ':';
    is_plain &= copy_plain(parts[i], out);
  }
  if (is_plain) return end_cell(out);
  escaped_.clear();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) escaped_ += ':';
    append_escaped(escaped_, parts[i]);
  }
  return text(escaped_);
}

CsvText& CsvText::number(double value) {
  if (std::isnan(value)) return text("NA");
  if (!defers_numbers_) return end_cell(write_digits(room(kLongestNumber), value));
  deferred_.push_back({size_, value});
  return end_cell(room(1));
}

std::string CsvText::with_numbers() const {
  if (!lacks_numbers()) return std::string(view());
  std::string whole(size_ + kLongestNumber * deferred_.size(), 0);
  char* out = whole.data();
  std::size_t copied = 0;
  for (const auto& [place, value] : deferred_) {
    out = write_digits(std::copy(&buffer_[copied], &buffer_[place], out), value);
    copied = place;
  }
  whole.resize(std::copy(&buffer_[copied], &buffer_[size_], out) - whole.data());
  return whole;
}

CsvText& CsvText::integer(std::int64_t value) {
  return end_cell(fmt::format_to(room(kLongestNumber), FMT_COMPILE("{}"), value));
}

void CsvText::end_row() {
  if (view().ends_with(',')) --size_;
  *room(1) = '\n';
  ++size_;
}

void write_csv(const std::filesystem::path& path, std::string_view header, std::size_t items,
               const FormatRows& format, std::size_t items_per_chunk) {
  OutputFile file(path);
  file.write(header);
  if (!header.ends_with('\n')) file.write("\n");
  constexpr double kSecondsPerChunk = 1e-3;
  const auto format_chunk = [&](std::size_t chunk, bool defers_numbers) {
    CsvText csv(defers_numbers);
    format(csv, chunk * items_per_chunk, std::min(items, (chunk + 1) * items_per_chunk));
    return csv;
  };
  Shards chunks{.count = (items + items_per_chunk - 1) / items_per_chunk};
  chunks.seconds = chunks.count > 4 ? kSecondsPerChunk * static_cast<double>(chunks.count) : 0;
  chunks.may_travel = runner_for(chunks) != nullptr && format_chunk(0, true).lacks_numbers();
  const DigitsTask task;
  Sharded(task).map_reduce(
      chunks, {}, [&](std::size_t chunk) { return format_chunk(chunk, chunks.may_travel); },
      [&](std::size_t /*chunk*/, std::string&& text) { file.write(text); });
  file.close();
}

}  // namespace hopfit
