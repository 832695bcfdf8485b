#pragma once

#include "io/csv/csv_table.hpp"
#include "io/dataset/data_file.hpp"
#include "io/dataset/header.hpp"
#include "io/table/row_reader.hpp"

// Signs that a table is not what it is being taken for. Each check throws InputError.
namespace hopfit {

/// Before any row is read: refuses a table of cells whose column of counts was not recognised, and a two-way
/// table of counts.
void check_for_hidden_counts(const CsvTable& table, const Header& header, const RowPlan& plan,
                             const ReadRules& rules);

/// Refuses a header that is really data, and rows that are not: a repeated or second header, a footnote,
/// totals. `block` is the table's first, and `labels` lists each of its columns' labels.
void check_rows(const CsvTable& table, const RowReader& reader, const RowBlock& block,
                const Ragged<LabelId>& labels, const ReadRules& rules);

}  // namespace hopfit
