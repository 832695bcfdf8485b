#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/variable.hpp"

// Backslash escapes in the CSV files that hopfit writes.
namespace hopfit {

/// Whether a spreadsheet would run this cell as a formula. A plain number such as -1 is safe.
bool looks_like_formula(std::string_view cell);

/// A data file's cell without the backslash that guards a formula.
std::string_view unguard(std::string_view cell);

/// Appends a name or level with its colons and backslashes escaped, so that several can be joined by colons.
void append_escaped(std::string& joined, std::string_view name);

/// The names of a term's variables, escaped and joined.
std::string escaped_term(std::span<const Variable> variables, std::span<const VariableId> term);

/// Removes the escapes from one name or level.
std::string unescape(std::string_view cell);

/// Splits a cell at its bare colons, and removes the escapes.
void split_escaped(std::string_view cell, std::vector<std::string>& names);

}  // namespace hopfit
