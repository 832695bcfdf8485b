#pragma once

#include <span>
#include <vector>

#include "io/file/text_input.hpp"
#include "model/distribution.hpp"

// Impossible cells as CSV: a column for each variable concerned, and a row for each combination of levels.
// An empty cell, or a star, stands for every level.
namespace hopfit {

/// Its name in a model folder.
inline constexpr const char* kImpossibleFile = "impossible.csv";

/// The sets come in the order of their variables, with their cells ascending. Throws InputError.
std::vector<ImpossibleCells> read_impossible_cells(TextInput input, std::span<const Variable> variables);

}  // namespace hopfit
