#pragma once

#include <gmock/gmock.h>

#include <string>
#include <string_view>
#include <vector>

#include "hopfit/error.hpp"
#include "io/table/csv_data.hpp"

namespace hopfit::testing {

/// Reads these columns of a CSV text, or all that it offers.
inline LoadedData read_csv_text(std::string_view text, const DataOptions& options = {},
                                const std::vector<std::string>& names = {}) {
  CsvData file(TextInput("data.csv", text), options);
  std::vector<ColumnId> columns = names.empty() ? file.header().offered() : std::vector<ColumnId>();
  for (const std::string& name : names) columns.push_back(file.header().variable(name, "model"));
  return file.read(columns, {.named = !names.empty()});
}

/// The message of the InputError that `action` throws.
template <class Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

/// Each row's labels, with "?" for a missing value.
inline std::vector<std::vector<std::string>> labels_of(const Dataset& data) {
  const Columns columns = data.load_all();
  std::vector<std::vector<std::string>> rows(data.rows);
  for (std::size_t row = 0; row < data.rows; ++row) {
    for (std::size_t v = 0; v < columns.size(); ++v) {
      const Level level = columns[v].at(row);
      rows[row].push_back(level == kMissingLevel ? "?" : data.variables[v].levels.at(level));
    }
  }
  return rows;
}

}  // namespace hopfit::testing
