#include "io/dataset/data_file.hpp"

#include "io/packed/packed_data_file.hpp"
#include "io/packed/reader.hpp"
#include "io/table/csv_data.hpp"

namespace hopfit {

std::unique_ptr<DataFile> open_data(const DataOptions& options) {
  if (is_packed_file(options.path)) return open_packed_data(options);
  return std::make_unique<CsvData>(TextInput(options), options);
}

}  // namespace hopfit
