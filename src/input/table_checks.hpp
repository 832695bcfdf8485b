#pragma once

#include <functional>

#include "input/data_source.hpp"
#include "input/levels.hpp"
#include "text/csv_record.hpp"
#include "text/wording.hpp"

// Signs that a table is not what it is being taken for. A check throws InputError, or notes a lesser doubt.
namespace hopfit {

/// A table, and how it is being read.
struct Reading {
  const Header& header;
  const RowPlan& plan;
  const ReadRules& rules;
  const DataOptions& options;
  std::vector<std::string>& notes;
  /// At most this many of the first rows, as text.
  std::function<std::vector<Record>(std::size_t)> peek;

  template <class... Parts>
  void note(fmt::format_string<const Parts&...> sentence, const Parts&... parts) const {
    notes.push_back(fmt::format(sentence, parts...));
  }
};

/// Whether a column of this name often holds counts.
bool suggests_counts(std::string_view name);
/// Before any row is read: counts that were not recognised, a two-way table of them, or their percentages.
void check_counts(const Reading& reading);
/// Levels that nobody declared: measurements, two spellings of a label, or marks for missing values.
/// `levels_of` gives the same object for variables with the same labels, and null for declared ones.
void check_levels(const Reading& reading, std::span<const Variable> variables,
                  const std::function<const Levels*(VariableId)>& levels_of, double observations);

}  // namespace hopfit
