#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hopfit/options.hpp"
#include "model/variable.hpp"

// From the labels that a column holds to its levels.
namespace hopfit {

/// A label without padding or the backslash that guards a formula; a whole number such as +1.0 as 1.
std::string tidy_label(std::string_view label);

/// Equal for tidy labels that are one level: the spellings that `letter_case` joins. Only kFold joins
/// numbers by their value, since 1.1 and 1.10, or 038 and 38, may be different codes.
std::string level_key(std::string_view label, LetterCase letter_case);

/// Whether a tidy label stands for a missing value.
bool is_missing_label(const std::string& label, const DataOptions& options);
/// Whether it is Stata's or SAS's code for one: a full stop, alone or before a letter or an underscore.
bool is_missing_code(std::string_view label);

/// Whether a cell holds Total, Sum or the like. All counts too in a table of counts, where pandas writes it.
bool says_total(std::string_view cell, bool has_counts);

struct Levels {
  std::vector<std::string> names;      ///< in numeric order if all are numbers, else in byte order
  std::vector<Level> of_label;         ///< kMissingLevel for a missing value
  std::vector<std::string> missing{};  ///< those labels, unless empty
  std::vector<std::string> joined{};   ///< the labels that share a level with another
  bool is_grouped = false;             ///< each level stands for a range of numbers
};

/// The levels of one column with these distinct labels, which must be fewer than kMissingLevel.
/// Those among `exact` are kept as they are, unless --na lists them.
Levels make_levels(std::span<const std::string> labels, const DataOptions& options,
                   std::span<const std::string> exact = {});

/// Sets options.exact_labels for those variables whose levels make_levels() would not give back.
void keep_labels_of(std::span<const Variable> variables, DataOptions& options);
/// What that set for a column, which is nearly always nothing.
std::span<const std::string> exact_labels_of(std::string_view column, const DataOptions& options);

/// The levels that --levels lists, as in a line of CSV. Throws InputError.
std::vector<std::string> parse_levels(std::string_view list, const DataOptions& options);

/// Throws InputError for a column with more than kMaxLevels levels.
[[noreturn]] void refuse_level_count(std::string_view place, std::string_view column);

}  // namespace hopfit
