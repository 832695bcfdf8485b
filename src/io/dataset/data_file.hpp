#pragma once

#include <memory>
#include <span>
#include <string>

#include "hopfit/options.hpp"
#include "io/dataset/header.hpp"
#include "io/dataset/loaded_data.hpp"

namespace hopfit {

/// What is known of the columns that are asked for, which decides how far their labels are questioned.
struct ReadRules {
  bool named = false;         ///< a model names them, so the header is a header
  bool levels_known = false;  ///< they will be matched against a model's levels
  bool keep_empty_rows = false;
};

/// A data file whose header has been read. Throws InputError.
class DataFile {
 public:
  virtual ~DataFile() = default;

  virtual const Header& header() const = 0;
  /// Reads these columns, which ascend, with each variable's levels in their default order. Call it once.
  virtual LoadedData read(std::span<const ColumnId> columns, const ReadRules& rules) = 0;
  /// Where a row of the data was, for messages.
  virtual std::string place(std::size_t row) const = 0;
};

/// Opens options.path in whichever format it has.
std::unique_ptr<DataFile> open_data(const DataOptions& options);

}  // namespace hopfit
