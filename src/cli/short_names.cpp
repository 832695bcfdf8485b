#include "cli/short_names.hpp"

#include <set>
#include <vector>

#include "text/escape.hpp"
#include "text/wording.hpp"

namespace hopfit::cli {
namespace {

std::size_t telling_length(const std::set<std::string>& names) {
  constexpr std::size_t kLeastLength = 48;
  for (std::size_t length = kLeastLength;; length += length / 2) {
    std::set<std::string> shown;
    for (const std::string& name : names) shown.insert(shorten(name, length));
    if (shown.size() == names.size()) return length;
  }
}

}  // namespace

void shorten_names(std::span<Parameter> rows, std::string Parameter::*field) {
  std::set<std::string> names;
  std::vector<std::string> parts;
  for (const Parameter& row : rows) {
    split_escaped(row.*field, parts);
    names.insert(parts.begin(), parts.end());
  }
  const std::size_t length = telling_length(names);
  for (Parameter& row : rows) {
    split_escaped(row.*field, parts);
    std::string joined;
    for (const std::string& part : parts)
      append_escaped(joined += joined.empty() ? "" : ":", shorten(part, length));
    row.*field = printable(joined);
  }
}

}  // namespace hopfit::cli
