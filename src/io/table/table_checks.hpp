#pragma once

#include "io/dataset/data_file.hpp"
#include "io/table/codebook.hpp"
#include "io/table/row_reader.hpp"
#include "text/wording.hpp"

// Signs that a table is not what it is being taken for. A check throws InputError, or notes a lesser doubt.
namespace hopfit {

/// A table, and how it is being read.
struct Reading {
  const CsvTable& table;
  const Header& header;
  const RowPlan& plan;
  const ReadRules& rules;
  const DataOptions& options;
  std::vector<std::string>& notes;

  template <class... Parts>
  void note(fmt::format_string<const Parts&...> sentence, const Parts&... parts) const {
    notes.push_back(fmt::format(sentence, parts...));
  }
};

/// Before any row is read: counts that were not recognised, a two-way table of them, or their percentages.
void check_counts(const Reading& reading);
/// A header that is really data, and rows that are not: a repeated or further header, a footnote, totals.
/// `block` is the table's first, and `labels` lists each of its columns' labels.
void check_rows(const Reading& reading, const RowReader& reader, const RowBlock& block,
                const Ragged<LabelId>& labels);
/// Levels that --levels does not list: measurements, two spellings of a label, or marks for missing values.
void check_levels(const Reading& reading, const Codebook& book, double observations);

}  // namespace hopfit
