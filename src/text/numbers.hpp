#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// Numbers as users write them.
namespace hopfit {

/// The value of a finite decimal number that fills the text, such as -1, +2.0 or 1e3.
std::optional<double> parse_number(std::string_view text);
/// The same, but it may have a decimal comma, unless that could be a thousands separator as in 1,000.
std::optional<double> parse_local_number(std::string_view text);
/// A measurement in a table with this delimiter. With semicolons, a comma is always the decimal mark.
std::optional<double> parse_decimal(std::string_view text, char delimiter);
/// Whether the text is like 1,000 or 12.500, which mean different numbers in different countries.
bool may_group_thousands(std::string_view text);
/// The value of a text of digits only.
std::optional<std::uint64_t> parse_whole(std::string_view text);

}  // namespace hopfit
