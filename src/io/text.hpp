#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Small operations on users' text, shared by the readers and their messages.
namespace hopfit {

/// Without spaces at either end, no-break and zero-width spaces included.
std::string_view trim(std::string_view text);

/// Removes the first line from a text with any kind of line ending, and returns it without the ending.
std::string_view take_line(std::string_view& text);
std::vector<std::string_view> split_lines(std::string_view text);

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

/// Whether the bytes are UTF-8 without a NUL.
bool is_text(std::string_view bytes);
/// Unicode's composed form, in which an accented letter has one spelling.
std::string compose(std::string_view text);
/// In lower case, in any script, and with full-width and other variant characters made ordinary.
std::string fold_case(std::string_view text);
/// Equal for texts that a reader would take for the same: fold_case(), and no regard to the amount of space
/// between words or to a final full stop.
std::string loose_key(std::string_view text);

/// Rounded to a whole number, with commas between the thousands.
std::string grouped_digits(double count);
/// "1 edge" or "1,024 edges".
std::string counted(double count, std::string_view noun);

/// In quotes for a message: shortened, and with control characters made visible.
std::string quote(std::string_view text);
/// "'a', 'b', 'c' and 12 more", where `names` are the first of `total`.
std::string quote_list(std::span<const std::string> names, std::size_t total);
inline std::string quote_list(std::span<const std::string> names) { return quote_list(names, names.size()); }
/// How many names quote_list() shows.
inline constexpr std::size_t kListedNames = 8;

/// "; did you mean 'x'?" for the candidate nearest to `name`, or nothing if there is no candidate.
std::string suggest(std::string_view name, std::span<const std::string> candidates);

}  // namespace hopfit
