#pragma once

#include <memory>

#include "hopfit/options.hpp"
#include "input/data_source.hpp"
#include "io/csv/csv_writer.hpp"
#include "text/wording.hpp"

namespace hopfit {

/// A data file whose header has been read.
class DataFile : public DataSource {
 public:
  std::string way_to_declare(const Variable& variable) const final {
    CsvText list;
    for (const std::string& level : variable.levels) list.text(level);
    return "give --levels " + shell_word(variable.name + "=" + std::string(list.line()));
  }
};

/// Opens options.path in whichever format it has.
std::unique_ptr<DataFile> open_data(const DataOptions& options);

}  // namespace hopfit
