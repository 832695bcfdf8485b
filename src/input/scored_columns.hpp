#pragma once

#include <span>

#include "input/header.hpp"
#include "input/loaded_data.hpp"

// --ordinal, --numeric and --trend. Everything here throws InputError.
namespace hopfit {

/// Gives the variables of those columns their scores. Any declared order must have been applied.
/// With `has_factors`, words that are not in alphabetical order were put in theirs by the user.
void declare_scores(Dataset& data, std::span<const ColumnId> columns, const Header& header,
                    const DataOptions& options, bool has_factors = false);

/// Replaces the two options' patterns by the names that they match among these ascending columns, for a
/// caller that drops the others.
void name_scored_columns(const Header& header, std::span<const std::size_t> kept, DataOptions& options);

/// Makes ordinal the variables that came as ordered factors, and says so.
void make_factors_ordinal(LoadedData& loaded, std::span<const std::string> ordered_factors, Trend trend);

/// Adds a note that suggests --ordinal, if several variables look like rating scales and none has scores.
void suggest_ordinal(LoadedData& loaded);

/// What a search for edges tests a trend along: linear_scores(), or else the places of words that are out of
/// alphabetical order, as only a user leaves them.
std::vector<double> trend_scores(Variable variable);

/// For a label in a --numeric column.
[[noreturn]] void refuse_word(std::string_view column, std::string_view label);

/// The level of a numeric variable that is nearest to a label, if that is a number.
std::optional<Level> nearest_level(const Variable& variable, std::string_view label);

}  // namespace hopfit
