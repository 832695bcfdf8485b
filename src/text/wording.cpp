#include "text/wording.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "text/text.hpp"

namespace hopfit {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (c == b[j] ? 0 : 1);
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

std::string printable(std::string_view text) {
  const bool valid = is_text(text);
  std::string shown;
  for (const unsigned char byte : text) {
    const bool visible = byte >= ' ' && byte != 0x7F && (valid || byte < 0x80);
    shown += visible ? std::string(1, static_cast<char>(byte)) : fmt::format("\\x{:02x}", byte);
  }
  return shown;
}

std::string shorten(std::string_view text, std::size_t longest) {
  if (text.size() <= longest) return std::string(text);
  std::size_t ends[] = {longest / 2 - 3, text.size() - longest / 2};
  for (std::size_t& at : ends) {
    while (at < text.size() && (text[at] & 0xC0) == 0x80) ++at;  // not within a character
  }
  return fmt::format("{}...{}", text.substr(0, ends[0]), text.substr(ends[1]));
}

std::string shell_word(std::string_view text) {
  const bool is_plain = printable(text) == text;
  std::string word;
  for (const char c : text)
    word += c == '\'' ? (is_plain ? "'\\''" : "\\'") : std::string(c == '\\' && !is_plain ? 2 : 1, c);
  return (is_plain ? "'" : "$'") + printable(word) + "'";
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
  constexpr std::size_t kCompared = 1000;
  const std::string typed = fold_case(name.substr(0, kCompared));
  const std::string* nearest = nullptr;
  std::size_t least = SIZE_MAX;
  for (const std::string& candidate : candidates) {
    const std::string known = fold_case(candidate.substr(0, kCompared));
    const auto [shorter, longer] = std::minmax({typed.size(), known.size()});
    const std::size_t distance = edit_distance(typed, known);
    const bool is_begun = shorter > 2 && (known.starts_with(typed) || typed.starts_with(known));
    const bool is_slip =
        4 * distance <= longer + 2 || (distance == 2 && std::ranges::is_permutation(typed, known));
    if (shorter == 0 || distance >= least || !(is_begun || is_slip)) continue;
    nearest = &candidate;
    least = distance;
  }
  return nearest == nullptr ? "" : fmt::format("; did you mean {}?", quote(*nearest));
}

}  // namespace hopfit
