#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The CSV grammar: RFC 4180 with any delimiter and line ending, and with spaces allowed around cells.
// With a space as the delimiter, any run of spaces and tabs is one delimiter. A record that
// breaks this grammar may have a backslash in front of its inner quotes, as R's write.table puts it.
namespace hopfit {

/// This many bytes past the end of a cell may be read, so that vector loads need no bounds check.
inline constexpr std::size_t kTextSlack = 128;

struct Record {
  std::vector<std::string_view> cells;  ///< without padding and quotes; they point into the input
  std::vector<char> undoubled;          ///< holds those cells that had doubled quotes
  std::vector<std::uint32_t> ends;      ///< work space of split_regular_line()

  /// The number of cells up to the last one that is not empty.
  std::size_t extent() const;
};

struct Split {
  enum Outcome : std::uint8_t { kRecord, kNeedsMore, kOpenQuote, kTextAfterQuote, kLongCell };

  Outcome outcome = kRecord;
  std::size_t bytes = 0;  ///< the record's length, with its line ending
  std::size_t lines = 1;  ///< more than one if a quoted cell holds line breaks
};

/// Splits off the first record of `text`. `is_last` tells that no more text follows.
/// After a fault, record.cells holds the cells before the faulty one.
Split split_record(std::string_view text, bool is_last, char delimiter, Record& record);

/// The length of the LF or CRLF that starts the text, or 0.
inline std::size_t line_ending_length(std::string_view text) {
  if (text.starts_with('\n')) return 1;
  return text.starts_with("\r\n") ? 2 : 0;
}

/// Throws InputError for a faulty record that starts on this line.
[[noreturn]] void refuse_record(Split::Outcome fault, const Record& record, std::string_view file,
                                std::size_t line);

}  // namespace hopfit
