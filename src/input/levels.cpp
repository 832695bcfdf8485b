#include "input/levels.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>

#include "model/limits.hpp"
#include "text/csv_record.hpp"
#include "text/escape.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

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
  const bool has_leading_zero = label.size() > 1 && label[0] == '0' && label[1] >= '0' && label[1] <= '9';
  if (value && is_decorated && !has_leading_zero && *value == std::floor(*value))
    return fmt::format("{:.0f}", *value);
  std::string tidy(label);
  if (value) std::ranges::replace(tidy, ',', '.');
  return tidy;
}

std::string level_key(std::string_view label, LetterCase letter_case) {
  if (letter_case == LetterCase::kKeep) return compose(label);
  if (const auto value = label_value(label); value && letter_case == LetterCase::kFold)
    return fmt::format("{}", *value);
  std::string folded = loose_key(label);
  const bool joins = letter_case == LetterCase::kFold || is_among(folded, {"yes", "no", "true", "false"});
  return joins ? std::move(folded) : compose(label);
}

bool is_missing_label(const std::string& label, const DataOptions& options) {
  if (label.empty()) return true;
  if (!options.na) return label == "NA" || is_among(fold_case(label), {"?", "n/a", "nan", "#n/a", "<na>"});
  return std::ranges::count(*options.na, compose(label),
                            [](auto& token) { return compose(tidy_label(token)); }) > 0;
}

bool is_missing_code(std::string_view label) {
  return label == "." || label == "._" ||
         (label.size() == 2 && label[0] == '.' && std::isalpha(label[1] & 0xFF) != 0);
}

bool says_total(std::string_view cell, bool has_counts) {
  cell = trim(cell);
  const auto is_in = [](char c, std::string_view lower) { return std::ranges::count(lower, c | 0x20) > 0; };
  // This is asked of every row, so the first and last letters settle it where they can.
  if (cell.empty() || !is_in(cell.front(), "tgsa") || !is_in(cell.back(), "ls:m")) return false;
  const std::string word = fold_case(cell);
  return is_among(word, {"total", "totals", "total:", "grand total", "sum"}) || (has_counts && word == "all");
}

Levels make_levels(std::span<const std::string> labels, const DataOptions& options,
                   std::span<const std::string> exact) {
  Levels levels;
  std::map<std::string, std::string> spelling_of_key;
  std::map<const std::string*, std::string_view> first_label;
  std::vector<const std::string*> spellings;
  for (const std::string& label : labels) {
    const std::string tidy = tidy_label(trim(label).empty() ? options.empty : label);
    spellings.push_back(nullptr);
    if (tidy.empty()) continue;
    const bool is_missing = !trim(label).empty() && is_missing_label(tidy, options);
    if (const std::string own(unguard(label));
        std::ranges::count(exact, own) > 0 && !(is_missing && options.na)) {
      spellings.back() = &spelling_of_key.try_emplace('\0' + own, own).first->second;
      continue;
    }
    if (is_missing) {
      levels.missing.push_back(tidy);
      continue;
    }
    std::string& spelling =
        spelling_of_key.try_emplace(level_key(tidy, options.letter_case), tidy).first->second;
    if (is_plainer(tidy, spelling)) spelling = tidy;
    spellings.back() = &spelling;
    const std::string_view first = first_label.try_emplace(&spelling, trim(label)).first->second;
    if (first != trim(label))
      levels.joined.insert(levels.joined.end(), {std::string(first), std::string(trim(label))});
  }
  for (const auto& [key, spelling] : spelling_of_key) levels.names.push_back(spelling);
  sort_levels(levels.names);
  std::map<std::string_view, Level> level_of;
  for (const std::string& name : levels.names) level_of.emplace(name, static_cast<Level>(level_of.size()));
  for (const std::string* name : spellings) {
    levels.of_label.push_back(name == nullptr ? kMissingLevel : level_of[*name]);
  }
  return levels;
}

void keep_labels_of(std::span<const Variable> variables, DataOptions& options) {
  const LevelNames* last_plain = nullptr;
  for (const Variable& variable : variables) {
    if (last_plain != nullptr && *last_plain == variable.levels) continue;
    if (std::ranges::is_permutation(make_levels(variable.levels, options).names, variable.levels)) {
      last_plain = &variable.levels;
    } else {
      options.exact_labels[loose_key(trim(variable.name))] = variable.levels;
    }
  }
}

std::span<const std::string> exact_labels_of(std::string_view column, const DataOptions& options) {
  if (options.exact_labels.empty()) return {};
  const auto found = options.exact_labels.find(loose_key(trim(column)));
  if (found == options.exact_labels.end()) return {};
  return found->second;
}

std::vector<std::string> parse_levels(std::string_view list, const DataOptions& options) {
  const auto refuse = [&](const std::string& fault) {
    throw InputError("--levels " + quote(list) + ": " + fault);
  };
  Record record;
  if (split_record(list, true, ',', record).bytes != list.size() || record.cells.size() > kMaxLevels)
    refuse(fmt::format("list up to {} levels, with double quotes around any that holds a comma", kMaxLevels));
  std::vector<std::string> levels;
  std::set<std::string> keys;
  for (const std::string_view cell : record.cells) {
    const std::string& level = levels.emplace_back(tidy_label(cell));
    if (level.empty() || !is_text(level) || !keys.insert(level_key(level, options.letter_case)).second)
      refuse("the level " + quote(cell) + " is empty, repeated or not UTF-8; list each level once");
    if (level != options.empty && is_missing_label(level, options))
      refuse(quote(level) + " means a missing value; leave it out, or give an --na that does not list it");
  }
  return levels;
}

void refuse_level_count(std::string_view place, std::string_view column) {
  reject(
      "{}: column {} has more than {} different values, which is the limit; if it holds measurements or "
      "identifiers, give it to --numeric, group it into categories, or leave it out of the model or give "
      "it to --drop, and if it "
      "holds counts, give --count {}",
      place, quote(column), kMaxLevels, shell_word(column));
}

}  // namespace hopfit
