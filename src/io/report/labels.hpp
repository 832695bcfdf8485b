#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Users' names, made to fit a figure.
namespace hopfit {

inline constexpr double kFontSize = 12;
inline constexpr double kLineHeight = 14;

/// In Arial at kFontSize, or a little more.
double text_width(std::string_view text);

/// Names of over about `most` characters lose parts, but keep the places where they first differ from the
/// others. Different names get different labels.
std::vector<std::string> distinct_labels(std::span<const std::string> names, std::size_t most);

/// Lines of about `width` at most, broken after spaces or punctuation where possible.
std::vector<std::string> wrapped(std::string_view text, double width);

}  // namespace hopfit
