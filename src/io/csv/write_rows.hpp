#pragma once

#include "io/csv/csv_writer.hpp"
#include "text/model_rows.hpp"

namespace hopfit {

inline void add_cell(CsvText& csv, NameCell cell) { csv.name(cell.text); }
inline void add_cell(CsvText& csv, std::string_view text) { csv.text(text); }
inline void add_cell(CsvText& csv, double value) { csv.number(value); }
inline void add_cell(CsvText& csv, int value) { csv.integer(value); }
inline void add_cell(CsvText& csv, std::int64_t value) { csv.integer(value); }
inline void add_cell(CsvText& csv, bool value) { csv.text(value ? "true" : "false"); }
template <class Number>
void add_cell(CsvText& csv, std::optional<Number> cell) {
  cell ? add_cell(csv, *cell) : add_cell(csv, std::string_view());
}

/// Writes a table that is described as in text/model_rows.hpp. Throws RunError, as does the next.
template <class Rows>
void write_rows(const Rows& rows, const std::filesystem::path& path) {
  const auto format = [&](CsvText& csv, std::size_t first, std::size_t last) {
    const auto add_row = [&](const auto& row) {
      for_each_cell(row, rows.columns.size(), [&](std::size_t, const auto& cell) { add_cell(csv, cell); });
      csv.end_row();
    };
    for (std::size_t item = first; item < last; ++item) rows.list(item, add_row);
  };
  write_csv(path, CsvText().texts(rows.columns).line(), rows.size(), format);
}

inline void write_frame(const Frame& frame, const std::filesystem::path& path) {
  CsvText header;
  for (const Frame::Column& column : frame.columns) header.text(column.name);
  write_csv(path, header.line(), frame.rows(), [&](CsvText& csv, std::size_t first, std::size_t last) {
    for (std::size_t row = first; row < last; ++row) {
      for (const Frame::Column& column : frame.columns)
        std::visit([&](const auto& values) { add_cell(csv, values[row]); }, column.values);
      csv.end_row();
    }
  });
}

}  // namespace hopfit
