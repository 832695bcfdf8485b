#include "io/csv/csv_writer.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <condition_variable>
#include <exception>
#include <mutex>

#include "io/file/output_file.hpp"
#include "machine/parallel_for.hpp"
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
bool is_ordinary(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return (byte >= 'A' && byte != '\\') || (byte >= '.' && byte <= '9');
}

constexpr std::size_t kLongestNumber = 32;

// Lets threads write their chunks in order. OpenMP's own `ordered` spins, which is very slow when cores are
// shared. A chunk that fails must still pass the turn on, so its exception is kept and later steps skipped.
class ChunkOrder {
 public:
  template <class Step>
  void attempt(const Step& step) {
    try {
      if (!failed_) step();
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }
  template <class Step>
  void in_turn(std::size_t chunk, const Step& step) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return turn_ == chunk; });
    attempt(step);
    ++turn_;
    changed_.notify_all();
  }
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t turn_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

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
  for (const std::string_view cell : cells) {
    char* out = room(cell.size() + 1);
    bool is_plain = true;
    for (const char c : cell) is_plain &= is_ordinary(*out++ = c);
    is_plain ? end_cell(out) : text(cell);
  }
  return *this;
}

CsvText& CsvText::names(std::span<const std::string_view> parts) {
  std::size_t length = 1;
  for (const std::string_view part : parts) length += part.size() + 1;
  char* out = room(length);
  bool is_plain = true;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) *out++ = ':';
    for (const char c : parts[i]) is_plain &= is_ordinary(*out++ = c);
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
  return std::isnan(value) ? text("NA")
                           : end_cell(fmt::format_to(room(kLongestNumber), FMT_COMPILE("{}"), value));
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
  const std::size_t chunks = (items + items_per_chunk - 1) / items_per_chunk;
  ChunkOrder order;
  const auto write_chunk = [&](CsvText& csv, std::size_t chunk) {
    const std::size_t first = chunk * items_per_chunk;
    csv.clear();
    order.attempt([&] { format(csv, first, std::min(items, first + items_per_chunk)); });
    order.in_turn(chunk, [&] { file.write(csv.view()); });
  };
  parallel_for_with(
      chunks, [] { return CsvText(); }, write_chunk, Sharing::only_if(chunks > 4));
  order.rethrow();
  file.close();
}

}  // namespace hopfit
