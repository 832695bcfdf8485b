#include "io/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <numeric>

#include "io/text.hpp"

namespace hopfit {
namespace {

bool same_letter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (same_letter(c, b[j]) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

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

std::string share_of_regions(const NameList& vertices, std::size_t regions) {
  if (vertices.count() == regions) return "every region";
  return fmt::format("{} of {} ({})", grouped_digits(vertices.count()), counted(regions, "region"),
                     vertices.text());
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
