#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/csv/csv_layout.hpp"
#include "io/file/text_input.hpp"
#include "text/csv_record.hpp"

namespace hopfit {

/// Reads a table row by row, below any title lines, whatever its delimiter. Throws InputError.
class CsvTable {
 public:
  /// Without a header the columns are named V1, V2, ...
  explicit CsvTable(TextInput input, bool has_header = true);

  const std::string& file() const { return input_.name(); }
  const CsvLayout& layout() const { return layout_; }
  /// An unnamed column, such as R's or pandas' index, has an empty name.
  const std::vector<std::string>& names() const { return names_; }
  /// The column whose name, in lower case, is this one.
  std::optional<std::size_t> find_column(std::string_view name) const;
  std::size_t require_column(std::string_view name) const;
  std::size_t header_line() const { return header_line_; }

  /// Makes a full row of empty cells a row, where it would be skipped as spreadsheet padding.
  void keep_empty_rows() { keep_empty_rows_ = true; }
  bool keeps_empty_rows() const { return keep_empty_rows_; }
  std::size_t empty_rows() const { return empty_rows_; }
  /// Moves to the next row; false at the end of the file.
  bool next();
  /// The row's cells, one for each name. They last until the table moves on, and TextInput::kSlack
  /// bytes may be read from the start of each.
  std::span<const std::string_view> cells() const { return record_.cells; }
  /// The line on which the row starts, and "FILE, line N" for messages.
  std::size_t line() const { return line_; }
  std::string place() const;

  /// The rows that follow, as far as they are in memory. They last until the table moves on.
  std::vector<Record> peek(std::size_t most) const { return peek_records(input_, layout_.delimiter, most); }
  /// For readers that split regular lines themselves: the unread text, at least `bytes` of it if the file has
  /// that many, and the way to pass one line of it.
  std::string_view unread(std::size_t bytes);
  void pass_line(std::size_t bytes);

 private:
  bool next_record();
  bool next_filled_record();
  void read_names();
  void fit_row_to_header();

  TextInput input_;
  CsvLayout layout_;
  std::vector<std::string> names_;
  Record record_;
  std::size_t header_line_ = 0;
  std::size_t line_ = 0;
  std::size_t next_line_ = 1;
  std::size_t empty_rows_ = 0;
  bool keep_empty_rows_ = false;
};

}  // namespace hopfit
