#pragma once

#include <span>
#include <string>
#include <vector>

#include "hopfit/report.hpp"

namespace hopfit {

/// A CSV file with a header: variables in the column "variable" or the first, and their groups in the column
/// "group" or the last. None for an empty path. Notes which of `variables` it leaves out. Throws InputError.
VariableGroups read_variable_groups(const std::string& path, std::span<const Variable> variables,
                                    std::vector<std::string>& notes);

}  // namespace hopfit
