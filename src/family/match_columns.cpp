#include "family/match_columns.hpp"

#include <algorithm>
#include <map>

#include "text/wording.hpp"

namespace hopfit {
namespace {

std::vector<std::size_t> widths_of(const Alignment& alignment, bool skips_insertions) {
  const MatchColumns reading{skips_insertions};
  std::vector<std::size_t> widths;
  widths.reserve(alignment.sequences.size());
  for (const std::string& sequence : alignment.sequences)
    widths.push_back(std::ranges::count_if(sequence, [&](char c) { return reading.holds(c); }));
  return widths;
}

bool has_both_cases(const Alignment& alignment) {
  const auto occurs = [&](auto is_wanted) {
    return std::ranges::any_of(alignment.sequences,
                               [&](const std::string& text) { return std::ranges::any_of(text, is_wanted); });
  };
  return occurs([](char c) { return is_small(c); }) && occurs([](char c) { return is_capital(c); });
}

// Among widths that are equally common, the one that comes first.
std::size_t commonest_width(const std::vector<std::size_t>& widths) {
  std::map<std::size_t, std::size_t> counts;
  for (const std::size_t width : widths) ++counts[width];
  return std::ranges::max(widths, {}, [&](std::size_t width) { return counts[width]; });
}

std::size_t count_odd_widths(const std::vector<std::size_t>& widths) {
  return widths.size() - std::ranges::count(widths, commonest_width(widths));
}

// By the reading that leaves the fewest sequences at fault.
[[noreturn]] void refuse_ragged(const Alignment& alignment, bool may_have_insertions) {
  const bool skips = may_have_insertions && count_odd_widths(widths_of(alignment, true)) <=
                                                count_odd_widths(widths_of(alignment, false));
  const std::vector<std::size_t> widths = widths_of(alignment, skips);
  const std::size_t usual = commonest_width(widths), odd = count_odd_widths(widths);
  const auto first = std::ranges::find_if(widths, [&](std::size_t width) { return width != usual; });
  reject("{}: the sequence {} has {}{}, where {} has {}; {}", alignment.source,
         sequence_title(alignment, first - widths.begin()), counted(*first, "column"),
         skips ? " without its small letters and dots" : "",
         sequence_title(alignment, std::ranges::find(widths, usual) - widths.begin()), usual,
         odd == 1 ? "mend or remove it"
                  : fmt::format("{} sequences differ so. Align them first", grouped_digits(odd)));
}

}  // namespace

void MatchColumns::extract(std::string_view sequence, std::string& matches) const {
  matches.assign(sequence);
  if (skips_insertions) std::erase_if(matches, [this](char c) { return !holds(c); });
}

std::optional<MatchColumns> columns_read_as(const Alignment& alignment, bool skips_insertions) {
  const std::vector<std::size_t> widths = widths_of(alignment, skips_insertions);
  if (std::ranges::adjacent_find(widths, std::not_equal_to()) != widths.end()) return std::nullopt;
  return MatchColumns{skips_insertions, widths.front()};
}

MatchColumns find_match_columns(const Alignment& alignment) {
  if (alignment.sequences.empty())
    reject("{} is empty: it holds no sequence; give FASTA, A2M, A3M or Stockholm", alignment.source);
  if (!alignment.names.empty() && alignment.names.size() != alignment.sequences.size()) {
    reject("{} has {} for {}; give one for each, or none", alignment.source,
           counted(alignment.names.size(), "name"), counted(alignment.sequences.size(), "sequence"));
  }
  const bool may_have_insertions = has_both_cases(alignment);
  if (const auto columns = may_have_insertions ? columns_read_as(alignment, true) : std::nullopt)
    return *columns;
  if (const auto columns = columns_read_as(alignment, false)) return *columns;
  refuse_ragged(alignment, may_have_insertions);
}

std::string sequence_title(const Alignment& alignment, std::size_t sequence) {
  if (alignment.names.empty() || alignment.names[sequence].empty())
    return fmt::format("number {}", sequence + 1);
  return fmt::format("{} (number {})", quote(alignment.names[sequence]), sequence + 1);
}

}  // namespace hopfit
