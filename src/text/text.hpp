#pragma once

#include <string>
#include <string_view>
#include <vector>

// Spaces, lines and Unicode in users' text.
namespace hopfit {

/// Without spaces at either end, no-break and zero-width spaces included.
std::string_view trim(std::string_view text);

/// Removes the first line from a text with any kind of line ending, and returns it without the ending.
std::string_view take_line(std::string_view& text);
std::vector<std::string_view> split_lines(std::string_view text);

/// Whether the bytes are UTF-8 without a NUL.
bool is_text(std::string_view bytes);
/// Unicode's composed form, in which an accented letter has one spelling.
std::string compose(std::string_view text);
/// In lower case, in any script, and with full-width and other variant characters made ordinary.
std::string fold_case(std::string_view text);
/// Equal for texts that a reader would take for the same: fold_case(), and no regard to the amount of space
/// between words or to a final full stop.
std::string loose_key(std::string_view text);

}  // namespace hopfit
