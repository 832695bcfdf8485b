#include "io/report/labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "text/text.hpp"

namespace hopfit {
namespace {

constexpr std::string_view kGaps = " _.-/";

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

// In ems, from a character's first byte. Those of three bytes or more are mostly East Asian.
double character_width(char first) {
  const auto byte = static_cast<unsigned char>(first);
  if (byte >= 0x80) return byte >= 0xF0 ? 1.3 : byte >= 0xE0 ? 1.02 : byte >= 0xC0 ? 0.72 : 0;
  constexpr std::pair<std::string_view, double> kWidths[] = {{" !',./:;I[\\]fijlt|", 0.28},
                                                             {"\"()*-`r{}", 0.37},
                                                             {"FTZ+<=>~", 0.62},
                                                             {"&ABEKPSVXY", 0.67},
                                                             {"CDHNRUw", 0.73},
                                                             {"GOQ", 0.78},
                                                             {"Mm", 0.84},
                                                             {"W%@", 1.02}};
  for (const auto& [characters, width] : kWidths) {
    if (characters.find(first) != std::string_view::npos) return width;
  }
  return 0.56;
}

std::string_view first_characters(std::string_view text, std::size_t count) {
  std::size_t end = 0;
  while (end < text.size() && (continues_character(text[end]) || count-- > 0)) ++end;
  return text.substr(0, end);
}

std::string cut_after(std::string_view text, std::size_t count) {
  const std::string_view kept = first_characters(text, count);
  return std::string(kept) + (kept.size() < text.size() ? "…" : "");
}

// The bytes that it shares with the most similar other name.
std::size_t shared_start(std::string_view name, std::span<const std::string> names) {
  std::size_t longest = 0;
  for (const std::string& other : names) {
    if (other != name)
      longest = std::max<std::size_t>(longest, std::ranges::mismatch(name, other).in1 - name.begin());
  }
  return longest;
}

std::string abbreviated(std::string_view name, std::span<const std::string> names, std::size_t most) {
  if (first_characters(name, most).size() == name.size()) return std::string(name);
  const std::size_t shared = shared_start(name, names);
  if (shared < first_characters(name, 2 * most / 3).size()) return cut_after(name, most);
  std::string_view head = first_characters(name, most / 3);
  if (const std::size_t gap = head.find_last_of(kGaps); gap < head.size() && gap > head.size() / 2)
    head = head.substr(0, gap);
  // From the start of the word that differs, if that is near.
  std::size_t from = std::max(head.size(), shared - most / 4);
  if (const std::size_t gap = name.substr(0, shared).find_last_of(kGaps); gap < shared)
    from = std::max(from, gap + 1);
  while (from < name.size() && continues_character(name[from])) ++from;
  return std::string(head) + "…" + cut_after(name.substr(from), most - most / 3);
}

}  // namespace

double text_width(std::string_view text) {
  double ems = 0;
  for (const char byte : text) ems += character_width(byte);
  return kFontSize * ems;
}

std::vector<std::string> distinct_labels(std::span<const std::string> names, std::size_t most) {
  std::vector<std::string> labels;
  std::map<std::string, int> uses;
  for (const std::string& name : names) ++uses[labels.emplace_back(abbreviated(name, names, most))];
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (uses[labels[i]] > 1) labels[i] += fmt::format(" #{}", i + 1);
  }
  return labels;
}

std::vector<std::string> wrapped(std::string_view text, double width) {
  std::vector<std::string> lines;
  while (text_width(text) > 1.2 * width) {
    std::size_t end = 0;
    for (double used = 0; used < width || continues_character(text[end]); ++end)
      used += kFontSize * character_width(text[end]);
    const std::size_t gap = text.substr(0, end).find_last_of(kGaps);
    if (gap < end && gap > end / 3) end = gap + 1;
    lines.emplace_back(trim(text.substr(0, end)));
    text.remove_prefix(end);
  }
  lines.emplace_back(trim(text));
  return lines;
}

}  // namespace hopfit
