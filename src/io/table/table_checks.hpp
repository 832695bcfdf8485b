#pragma once

#include "io/csv/csv_table.hpp"
#include "io/dataset/data_file.hpp"
#include "io/dataset/header.hpp"
#include "io/table/codebook.hpp"
#include "io/table/row_reader.hpp"

// Signs that a table is not what it is being taken for. Each check throws InputError, and returns any
// lesser doubts as sentences for the summary.
namespace hopfit {

/// Before any row is read: refuses a table of cells whose column of counts was not recognised, a two-way
/// table of counts, and a column of percentages beside the counts.
void check_for_hidden_counts(const CsvTable& table, const Header& header, const RowPlan& plan,
                             const ReadRules& rules);

/// Refuses a header that is really data, and rows that are not: a repeated or second header, a footnote,
/// totals. `block` is the table's first, and `labels` lists each of its columns' labels.
std::vector<std::string> check_rows(const CsvTable& table, const Header& header, const RowReader& reader,
                                    const RowBlock& block, const Ragged<LabelId>& labels,
                                    const ReadRules& rules, const DataOptions& options);

/// Refuses levels that suggest a misreading, unless the user listed them: measurements or identifiers, two
/// spellings of a label, or marks for missing values. The book's variables are these `columns`.
std::vector<std::string> check_levels(const Codebook& book, const Header& header,
                                      std::span<const ColumnId> columns, double observations,
                                      const ReadRules& rules, const DataOptions& options);

}  // namespace hopfit
