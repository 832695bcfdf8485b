#include "io/data_file.hpp"

#include "io/table/csv_data.hpp"

namespace hopfit {

std::unique_ptr<DataFile> open_data(const DataOptions& options) {
  return std::make_unique<CsvData>(TextInput(options.path), options);
}

}  // namespace hopfit
