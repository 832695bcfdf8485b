#pragma once

#include "input/table_checks.hpp"
#include "io/table/row_reader.hpp"

namespace hopfit {

/// Refuses a header that is really data, and rows that are not: a repeated or further header, a footnote,
/// totals. `block` is the table's first, and `labels` lists each of its columns' labels.
void check_rows(const Reading& reading, const CsvTable& table, const RowReader& reader, const RowBlock& block,
                const Ragged<LabelId>& labels);

}  // namespace hopfit
