#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hopfit {

/// CSV rows in memory, built cell by cell.
class CsvText {
 public:
  CsvText() = default;
  /// The digits of numbers, which take most of the time, can be left for with_numbers() on another rank.
  explicit CsvText(bool defers_numbers) : defers_numbers_(defers_numbers) {}

  /// Any text, quoted where needed, with a backslash in front if a spreadsheet would run it as a formula.
  /// This is the form for data files: the data reader takes that backslash off again.
  CsvText& text(std::string_view cell);
  /// Several cells, each as by text().
  CsvText& texts(std::span<const std::string_view> cells);
  /// A name or level in a model folder, where colons and backslashes are escaped too.
  CsvText& name(std::string_view cell) { return names({&cell, 1}); }
  /// Several of those, joined by colons.
  CsvText& names(std::span<const std::string_view> parts);
  /// The shortest digits that read back as the same number; NA for NaN.
  CsvText& number(double value);
  CsvText& integer(std::int64_t value);
  void end_row();

  std::string_view view() const { return {buffer_.data(), size_}; }
  /// The one row so far, without the comma or line break that ends it.
  std::string_view line() const { return view().substr(0, size_ - 1); }
  void clear() { size_ = 0; }

  bool lacks_numbers() const { return !deferred_.empty(); }
  std::string with_numbers() const;
  template <class Archive>
  void transfer(Archive& archive) {
    buffer_.resize(size_);
    archive(buffer_, size_, deferred_);
  }

 private:
  struct DeferredNumber {
    std::size_t place;
    double value;
  };

  /// Where at least this many more bytes may be written.
  char* room(std::size_t bytes);
  CsvText& end_cell(char* end);

  std::string buffer_;
  std::size_t size_ = 0;
  std::string escaped_;
  bool defers_numbers_ = false;
  std::vector<DeferredNumber> deferred_;
};

/// Adds the rows of the items first, ..., last - 1. It is called from several threads at once.
using FormatRows = std::function<void(CsvText& csv, std::size_t first, std::size_t last)>;

/// Writes the `header` line, then the rows of `items` items in order. Throws RunError.
void write_csv(const std::filesystem::path& path, std::string_view header, std::size_t items,
               const FormatRows& format, std::size_t items_per_chunk = 4096);

}  // namespace hopfit
