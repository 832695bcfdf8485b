#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hopfit/options.hpp"
#include "hopfit/variable.hpp"

namespace hopfit {

/// Data in memory, column by column.
struct Table {
  struct Column {
    std::string name;
    std::vector<std::string> levels;  ///< the baseline first
    std::vector<int> values;          ///< for each row, a position in `levels`, or kMissing
  };
  static constexpr int kMissing = -1;

  std::vector<Column> columns;
  std::vector<double> counts{};   ///< each row's whole-number frequency, or empty
  std::vector<double> weights{};  ///< each row's survey weight, or empty
};

/// One number a row, in the caller's memory. NaN is a missing value.
struct Numbers {
  enum class Type : std::uint8_t {
    kInt8,
    kUint8,
    kInt16,
    kUint16,
    kInt32,
    kUint32,
    kInt64,
    kUint64,
    kFloat32,
    kFloat64
  };

  const void* first = nullptr;
  Type type = Type::kFloat64;
  std::ptrdiff_t stride = 0;              ///< bytes from one row to the next
  std::optional<std::int64_t> missing{};  ///< a whole number that stands for a missing value
};

/// A column of a data frame, in the caller's memory.
struct ColumnView {
  enum class Kind : std::uint8_t {
    kNumbers,  ///< the values are the levels, in numeric order
    kText,     ///< they pick from `labels`, which are ordered and checked as a CSV file's are
    kFactor,   ///< they pick from `labels`, which are the levels in their order, seen or not
    kOrdered,  ///< a factor whose order is a scale
  };

  std::string name;
  Kind kind = Kind::kNumbers;
  Numbers values{};
  std::vector<std::string> labels{};  ///< UTF-8
  int first_code = 0;                 ///< the value that picks labels[0]
};

/// Observations of some variables, packed into bits. It never changes, and copies share it.
class Data {
 public:
  /// Both throw InputError for data that are not well formed.
  explicit Data(const Table& table);
  /// Reads the views, and keeps no reference. `options` names any column of counts or weights, and may give
  /// `levels`, `baselines`, `na`, `empty` and `letter_case`. Every other column is a variable. A column that
  /// looks like measurements or identifiers is refused by fit() and learn(), and not here.
  Data(std::size_t rows, std::span<const ColumnView> columns, const DataOptions& options = {});

  std::size_t rows() const;
  const std::vector<Variable>& variables() const;
  /// One a row, or empty.
  const std::vector<double>& counts() const;
  const std::vector<double>& weights() const;
  /// Writes each row's position among a variable's levels, counted from `first_code`, or else `missing`.
  void copy_codes(std::size_t variable, std::span<std::int32_t> codes, int first_code = 0,
                  int missing = Table::kMissing) const;

 private:
  friend struct DataContent;
  explicit Data(std::shared_ptr<const struct DataContent> content) : content_(std::move(content)) {}

  std::shared_ptr<const DataContent> content_;
};

/// The positions of the columns that learn() would take from a data frame with these names: what
/// options.columns and options.drop leave, and those of counts and weights. No other need be converted.
/// A column named count, freq or frequency is taken for the counts, and options.count is then set.
std::vector<std::size_t> columns_needed(std::vector<std::string> names, DataOptions& options);

}  // namespace hopfit
