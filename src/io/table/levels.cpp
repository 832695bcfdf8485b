#include "io/table/levels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "hopfit/error.hpp"
#include "io/csv/escape.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"
#include "io/wording.hpp"
#include "model/limits.hpp"

namespace hopfit {
namespace {

constexpr double kLargestExactLabel = 1e15;  // longer codes would collide as doubles, so they stay text

std::optional<double> label_value(std::string_view label) {
  const auto value = parse_local_number(label);
  return value && std::abs(*value) < kLargestExactLabel ? std::optional(*value + 0.0) : std::nullopt;
}

bool is_among(std::string_view text, std::initializer_list<std::string_view> list) {
  return std::ranges::find(list, text) != list.end();
}

bool is_missing_label(const std::string& label, const DataOptions& options) {
  if (label.empty()) return true;
  if (!options.na) {
    return label == "NA" || is_among(fold_case(label), {"?", "n/a", "nan", "#n/a", "<na>"});
  }
  const std::string key = level_key(label, LetterCase::kKeep);
  return std::ranges::any_of(*options.na, [&](const std::string& token) {
    return level_key(tidy_label(token), LetterCase::kKeep) == key;
  });
}

// The choice depends on the spellings alone, so the order of the rows cannot change it.
bool is_plainer(const std::string& a, const std::string& b) {
  return a.size() != b.size() ? a.size() < b.size() : a > b;
}

void sort_levels(std::vector<std::string>& names) {
  std::ranges::sort(names);
  if (!std::ranges::equal(names, names, {}, compose)) std::ranges::sort(names, {}, compose);
  if (std::ranges::all_of(names,
                          [](const std::string& name) { return parse_local_number(name).has_value(); })) {
    std::ranges::stable_sort(names, {}, [](const std::string& name) { return parse_local_number(name); });
  }
}

}  // namespace

std::string tidy_label(std::string_view label) {
  label = unguard(trim(label));
  const auto value = label_value(label);
  const bool is_decorated = label.find_first_of("+.,") != std::string_view::npos || label == "-0";
  if (value && is_decorated && *value == std::floor(*value)) return fmt::format("{:.0f}", *value);
  std::string tidy(label);
  if (value) std::ranges::replace(tidy, ',', '.');
  return tidy;
}

std::string level_key(std::string_view label, LetterCase letter_case) {
  if (const auto value = label_value(label)) return fmt::format("{}", *value);
  if (letter_case == LetterCase::kKeep) return compose(label);
  std::string folded = loose_key(label);
  const bool joins = letter_case == LetterCase::kFold || is_among(folded, {"yes", "no", "true", "false"});
  return joins ? std::move(folded) : compose(label);
}

bool says_total(std::string_view cell, bool has_counts) {
  cell = trim(cell);
  const auto is_in = [](char c, std::string_view lower) { return std::ranges::count(lower, c | 0x20) > 0; };
  // This is asked of every row, so the first and last letters settle it where they can.
  if (cell.empty() || !is_in(cell.front(), "tgsa") || !is_in(cell.back(), "ls:m")) return false;
  const std::string word = fold_case(cell);
  return is_among(word, {"total", "totals", "total:", "grand total", "sum"}) || (has_counts && word == "all");
}

Levels make_levels(std::span<const std::string> labels, const DataOptions& options) {
  std::map<std::string, std::string> spelling_of_key;
  std::vector<const std::string*> spellings;
  for (const std::string& label : labels) {
    const std::string tidy = tidy_label(label);
    spellings.push_back(nullptr);
    if (is_missing_label(tidy, options)) continue;
    std::string& spelling =
        spelling_of_key.try_emplace(level_key(tidy, options.letter_case), tidy).first->second;
    if (is_plainer(tidy, spelling)) spelling = tidy;
    spellings.back() = &spelling;
  }
  Levels levels;
  for (const auto& [key, spelling] : spelling_of_key) levels.names.push_back(spelling);
  sort_levels(levels.names);
  std::map<std::string_view, Level> level_of;
  for (const std::string& name : levels.names) level_of.emplace(name, static_cast<Level>(level_of.size()));
  for (const std::string* name : spellings) {
    levels.of_label.push_back(name == nullptr ? kMissingLevel : level_of[*name]);
  }
  return levels;
}

void refuse_level_count(std::string_view place, std::string_view column) {
  throw InputError(fmt::format(
      "{}: column {} has more than {} different values, which is the limit; if it holds measurements or "
      "identifiers, group it into categories, or leave it out of the model or give it to --drop",
      place, quote(column), kMaxLevels));
}

}  // namespace hopfit
