#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hopfit/options.hpp"
#include "model/variable.hpp"

namespace hopfit {

/// Throws InputError if a variable's levels suggest a misreading: measurements or identifiers, labels that
/// differ only in case, or an unlisted mark for missing values.
/// `observations` counts the file's rows or units.
void check_levels(const Variable& variable, double observations, std::string_view file,
                  const DataOptions& options);

/// A sentence for the summary, if all levels but one are numbers.
std::optional<std::string> note_stray_label(const Variable& variable);

}  // namespace hopfit
