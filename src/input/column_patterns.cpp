#include <fnmatch.h>

#include <algorithm>

#include "input/header.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

using ColumnRange = std::pair<ColumnId, ColumnId>;

std::optional<ColumnId> by_position(const Header& header, std::string_view text) {
  const auto position = parse_whole(trim(text));
  if (!position || *position == 0 || *position > header.names().size()) return std::nullopt;
  return static_cast<ColumnId>(*position - 1);
}

// Two numbers are both names or both positions.
std::optional<ColumnRange> between(const Header& header, std::string_view from, std::string_view to) {
  auto first = header.find(trim(from)), last = header.find(trim(to));
  if (!(first && last) && parse_whole(trim(from)) && parse_whole(trim(to))) first = last = std::nullopt;
  if (!first) first = by_position(header, from);
  if (!last) last = by_position(header, to);
  return first && last ? std::optional<ColumnRange>(std::minmax(*first, *last)) : std::nullopt;
}

std::optional<ColumnRange> as_range(const Header& header, std::string_view pattern) {
  if (const auto column = between(header, pattern, pattern)) return column;
  for (const std::string_view mark : {":", "..", "-"}) {
    for (auto at = pattern.find(mark); at != std::string_view::npos; at = pattern.find(mark, at + 1)) {
      if (const auto range = between(header, pattern.substr(0, at), pattern.substr(at + mark.size())))
        return range;
    }
  }
  return std::nullopt;
}

void add_matches(const Header& header, const std::string& pattern, std::string_view option,
                 std::vector<ColumnId>& columns) {
  const std::size_t before = columns.size();
  if (const auto range = as_range(header, pattern)) {
    for (ColumnId c = range->first; c <= range->second; ++c) columns.push_back(c);
    return;
  }
  for (ColumnId c = 0; c < header.names().size(); ++c) {
    if (fnmatch(pattern.c_str(), header.names()[c].c_str(), 0) == 0) columns.push_back(c);
  }
  if (columns.size() == before)
    reject("{}: {} is no name, range or glob of columns in {}{}", option, quote(pattern), header.file(),
           suggest(pattern, header.names()));
}

}  // namespace

std::vector<ColumnId> match_columns(const Header& header, std::span<const std::string> patterns,
                                    std::string_view option) {
  std::vector<ColumnId> columns;
  for (std::string_view rest : patterns) {
    while (!rest.empty()) {
      const std::size_t end = header.find(trim(rest)) ? rest.size() : std::min(rest.find(','), rest.size());
      add_matches(header, std::string(trim(rest.substr(0, end))), option, columns);
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }
  return columns;
}

}  // namespace hopfit
