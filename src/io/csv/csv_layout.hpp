#pragma once

#include <cstddef>
#include <vector>

#include "io/file/text_input.hpp"
#include "text/csv_record.hpp"

namespace hopfit {

/// How a table lies in its file, judged from the first records.
struct CsvLayout {
  char delimiter = ',';
  std::size_t title_records = 0;  ///< the records above the header that are not blank
  bool unnamed_index = false;     ///< the header has no cell for the row names, as R's write.table leaves it
};

/// Consumes nothing.
CsvLayout detect_layout(TextInput& input, bool has_header);

/// The first records of the window that are not blank, up to any fault. They last until the window moves.
std::vector<Record> peek_records(const TextInput& input, char delimiter, std::size_t most);

}  // namespace hopfit
