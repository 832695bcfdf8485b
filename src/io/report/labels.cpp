#include "io/report/labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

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

// The bytes at which it first differs from each other name.
std::set<std::size_t> forks_of(std::string_view name, std::span<const std::string> names) {
  std::set<std::size_t> forks{0};
  for (const std::string& other : names) {
    if (other != name) forks.insert(std::ranges::mismatch(name, other).in1 - name.begin());
  }
  return forks;
}

// The start of the word that holds a fork, if that is within `reach` bytes.
std::size_t word_start(std::string_view name, std::size_t fork, std::size_t reach) {
  std::size_t from = fork - std::min(fork, reach);
  if (const std::size_t gap = name.substr(0, fork).find_last_of(kGaps); gap < fork)
    from = std::max(from, gap + 1);
  while (from < name.size() && continues_character(name[from])) ++from;
  return from;
}

// Its start, the words at which it parts from other names, and what follows the last of those.
std::string abbreviated(std::string_view name, std::span<const std::string> names, std::size_t most) {
  if (first_characters(name, most).size() == name.size()) return std::string(name);
  const std::set<std::size_t> forks = forks_of(name, names);
  if (*forks.rbegin() < first_characters(name, 2 * most / 3).size()) return cut_after(name, most);
  std::string_view head = first_characters(name, most / 3);
  if (const std::size_t gap = head.find_last_of(kGaps); gap < head.size() && gap > head.size() / 2)
    head = head.substr(0, gap);
  std::string label(head);
  std::size_t kept = head.size();
  const auto skip_to = [&](std::size_t from) {
    label += from > kept + 1 ? "…" : name.substr(kept, from - kept);
  };
  const std::size_t tail = std::max(kept, word_start(name, *forks.rbegin(), most / 4));
  for (const std::size_t fork : forks) {
    if (fork < kept || fork >= tail || first_characters(label, 2 * most / 3).size() < label.size()) continue;
    const std::size_t from = std::max(kept, word_start(name, fork, most / 4));
    skip_to(from);
    kept = std::min({tail, name.find_first_of(kGaps, fork + 1),
                     fork + first_characters(name.substr(fork), most / 4).size()});
    label += name.substr(from, kept - from);
  }
  const std::size_t room = kept > head.size() ? most / 2 : most - most / 3;
  skip_to(tail);
  return label + cut_after(name.substr(tail), room);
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
