#include "text/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

namespace hopfit {

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<double> parse_local_number(std::string_view text) { return parse_decimal(text, ','); }

std::optional<double> parse_decimal(std::string_view text, char delimiter) {
  const std::size_t comma = text.find(',');
  if (comma == std::string_view::npos) return parse_number(text);
  if (delimiter != ';' && may_group_thousands(text)) return std::nullopt;
  std::string with_point(text);
  with_point[comma] = '.';
  return parse_number(with_point);
}

bool may_group_thousands(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.size() < 5 || text.size() > 7 || text[0] == '0') return false;
  const char mark = text[text.size() - 4];
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  return (mark == ',' || mark == '.') && std::ranges::count_if(text, is_digit) == std::ssize(text) - 1;
}

std::optional<std::uint64_t> parse_whole(std::string_view text) {
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace hopfit
