#include "io/text.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <numeric>

namespace hopfit {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
char ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

bool is_ascii(std::string_view text) {
  return std::accumulate(text.begin(), text.end(), 0, std::bit_or()) >> 7 == 0;
}

// Nothing if the bytes are not UTF-8.
std::optional<std::string> map_unicode(std::string_view bytes, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()), std::ssize(bytes), &mapped,
                   static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
  if (size < 0) return std::nullopt;
  return std::string(mapped, mapped + size);
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (ascii_lower(c) == ascii_lower(b[j]) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto plain = [](char c) { return c > ' ' && c < 0x7F; };
  for (std::size_t before = 0; !text.empty() && before != text.size();) {
    if (plain(text.front()) && plain(text.back())) break;
    before = text.size();
    for (const std::string_view space :
         {" ", "\t", "\r", "\n", "\u00A0", "\u200B", "\u202F", "\u3000", "\uFEFF"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(),
                              std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }));
  text.remove_prefix(line.size());
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  return line;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) lines.push_back(take_line(text));
  return lines;
}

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
  return (mark == ',' || mark == '.') && std::ranges::count_if(text, is_digit) == std::ssize(text) - 1;
}

std::optional<std::uint64_t> parse_whole(std::string_view text) {
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

bool is_text(std::string_view bytes) {
  return bytes.find('\0') == std::string_view::npos && (is_ascii(bytes) || map_unicode(bytes, 0));
}

std::string compose(std::string_view text) {
  return is_ascii(text) ? std::string(text) : map_unicode(text, 0).value_or(std::string(text));
}

std::string fold_case(std::string_view text) {
  std::string key(text);
  std::ranges::transform(key, key.begin(), ascii_lower);
  if (is_ascii(text)) return key;
  return map_unicode(text, UTF8PROC_CASEFOLD | UTF8PROC_COMPAT | UTF8PROC_IGNORE).value_or(key);
}

std::string loose_key(std::string_view text) {
  std::string key = fold_case(text);
  std::ranges::replace_if(
      key, [](char c) { return c == '\t' || c == '\n' || c == '\r'; }, ' ');
  key.erase(std::unique(key.begin(), key.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
            key.end());
  if (key.size() > 2 && key.find('.') == key.size() - 1) key.pop_back();
  return key;
}

std::string grouped_digits(double count) {
  std::string digits = fmt::format("{:.0f}", count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string counted(double count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped_digits(count), noun, count == 1 ? "" : "s");
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::size_t end = std::min(text.size(), kLongest);
  while (end > 0 && end < text.size() && (text[end] & 0xC0) == 0x80) --end;  // not within a character
  const bool valid = is_text(text.substr(0, end));
  std::string shown = "'";
  for (const char c : text.substr(0, end)) {
    const auto byte = static_cast<unsigned char>(c);
    const bool visible = byte >= ' ' && byte != 0x7F && (valid || byte < 0x80);
    shown += visible ? std::string(1, c) : fmt::format("\\x{:02x}", byte);
  }
  return shown + (end < text.size() ? "...'" : "'");
}

std::string quote_list(std::span<const std::string> names, std::size_t total) {
  const std::size_t shown = std::min(names.size(), kListedNames);
  std::string list;
  for (std::size_t i = 0; i < shown; ++i) {
    if (i > 0) list += i + 1 == total ? " and " : ", ";
    list += quote(names[i]);
  }
  return shown < total ? fmt::format("{} and {} more", list, total - shown) : list;
}

std::string suggest(std::string_view name, std::span<const std::string> candidates) {
  constexpr std::size_t kCompared = 64;
  const std::string* nearest = nullptr;
  std::size_t least = SIZE_MAX;
  for (const std::string& candidate : candidates) {
    if (candidate.empty()) continue;
    const std::size_t distance =
        edit_distance(name.substr(0, kCompared), std::string_view(candidate).substr(0, kCompared));
    if (distance < least) nearest = &candidate;
    least = std::min(least, distance);
  }
  return nearest == nullptr ? "" : fmt::format("; did you mean {}?", quote(*nearest));
}

}  // namespace hopfit
