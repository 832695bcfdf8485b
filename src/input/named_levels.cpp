#include "input/named_levels.hpp"

#include <algorithm>

#include "input/levels.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {

std::optional<Level> find_level(const Variable& variable, std::string_view label, LetterCase letter_case) {
  auto level = std::ranges::find(variable.levels, label);
  if (level == variable.levels.end()) {
    const auto key_of = [&](std::string_view text) { return level_key(tidy_label(text), letter_case); };
    level = std::ranges::find(variable.levels, key_of(label), key_of);
  }
  if (level == variable.levels.end()) return std::nullopt;
  return static_cast<Level>(level - variable.levels.begin());
}

void refuse_level(const Variable& variable, std::string_view label, std::string_view place) {
  reject("{}: {} has no level {}; its levels are {}", place, quote(variable.name), quote(label),
         quote_list(variable.levels));
}

std::optional<VariableId> NamedLevels::find(std::string_view name) {
  for (; indexed_ < variables_.size(); ++indexed_) by_name_.emplace(variables_[indexed_].name, indexed_);
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

VariableId NamedLevels::variable(std::string_view name, std::string_view place) {
  if (const auto v = find(name)) return *v;
  reject("{}: the model has no variable {}{}", place, quote(name), suggest(name, names_of(variables_)));
}

// A name or a level may itself hold an equals sign, so each is tried.
std::pair<VariableId, Level> NamedLevels::parse(std::string_view statement, std::string_view place) {
  for (auto at = statement.find('='); at != std::string_view::npos; at = statement.find('=', at + 1)) {
    const auto found = find(trim(statement.substr(0, at)));
    if (!found) continue;
    const Variable& variable = variables_[*found];
    const std::string_view label = trim(statement.substr(at + 1));
    if (const auto level = find_level(variable, label, letter_case_)) return {*found, *level};
    if (label.find('=') != std::string_view::npos)
      reject("{}: {} names no level; give each NAME=LEVEL on its own", place, quote(statement));
    refuse_level(variable, label, place);
  }
  const std::string_view name = statement.substr(0, statement.find('='));
  if (name == statement) reject("{}: {} is not of the form NAME=LEVEL", place, quote(statement));
  reject("{}: the model has no variable {}{}", place, quote(name), suggest(name, names_of(variables_)));
}

}  // namespace hopfit
