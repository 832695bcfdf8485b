#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "input/header.hpp"
#include "input/loaded_data.hpp"

namespace hopfit {

/// What is known of the columns that are asked for, which decides how far their labels are questioned.
struct ReadRules {
  bool named = false;         ///< a model names them, so the header is a header
  bool levels_known = false;  ///< they will be matched against a model's levels
  bool keep_empty_rows = false;
  std::vector<ColumnId> numeric{};  ///< with known levels: those of the model's numeric variables
};

/// The columns to read from each row.
struct RowPlan {
  std::vector<ColumnId> variables;  ///< ascending
  std::optional<ColumnId> count;
  std::optional<ColumnId> weights;
  std::vector<ColumnId> unnamed{};  ///< only watched, for whether they hold anything
  std::optional<ColumnId> cluster{}, strata{};
  std::vector<ColumnId> numeric{};  ///< which may have any number of labels
};

/// Columns that are no variables, with their places in the file.
struct OtherColumns {
  std::vector<ColumnId> places;
  Columns columns;
};

/// Named columns, in a file or in memory, of which some are to be read. Throws InputError.
class DataSource {
 public:
  virtual ~DataSource() = default;

  virtual const Header& header() const = 0;
  /// Reads these columns, which ascend, with each variable's levels in their default order. Call it once.
  virtual LoadedData read(std::span<const ColumnId> columns, const ReadRules& rules) = 0;
  /// After read(): at least the first rows of those of these columns that can be had, to see how they are
  /// sorted.
  virtual OtherColumns first_rows(std::span<const ColumnId> columns, std::size_t rows) const = 0;
  /// Where a row of the data was, for messages.
  virtual std::string place(std::size_t row) const = 0;
  /// How a user gives a variable these levels.
  virtual std::string way_to_declare(const Variable& variable) const = 0;
};

}  // namespace hopfit
