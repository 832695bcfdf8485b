#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include <map>
#include "input/table_checks.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"

namespace hopfit {
namespace {

using Labels = std::vector<std::string>;

// Nearly every row has a value of its own, or there are more decimals than a rating scale has.
void check_categorical(const Variable& variable, double observations, const Reading& reading) {
  const std::string& name = variable.name;
  const Labels& levels = variable.levels;
  const auto is_fraction = [](auto& level) {
    return std::fmod(parse_local_number(level).value_or(0), 1) != 0;
  };
  const auto fractions = std::ranges::count_if(levels, is_fraction);
  const double most = (levels.size() > 200 ? 0.5 : fractions > 0 ? 0.6 : 0.9) * observations;
  if (levels.size() < 8 || (levels.size() <= most && fractions <= 25)) return;
  const auto declares = [&](const std::string& choice) { return choice.starts_with(variable.name + "="); };
  if (std::ranges::any_of(reading.options.baselines, declares)) return;
  const bool may_count =
      std::ranges::all_of(levels, [](auto& level) { return parse_whole(level).has_value(); });
  reject(
      "{}: column {} looks like measurements{} or identifiers, with {} different values in {:.0f} "
      "observations; {}give it to --numeric, group it into categories, or leave it out of the model or give "
      "it to --drop. If it is "
      "categorical, list its --levels, or choose its baseline: --baseline {}",
      reading.header.file(), quote(name), may_count ? ", counts" : "", levels.size(), observations,
      may_count ? "for counts give --count " + shell_word(name) + " and otherwise " : "",
      shell_word(name + "=" + levels[0]));
}

void check_spellings(const Variable& variable, std::string_view file) {
  std::map<std::string, std::string_view> spellings;
  for (const std::string& level : variable.levels) {
    const auto [other, is_new] = spellings.emplace(level_key(level, LetterCase::kFold), level);
    if (is_new) continue;
    reject(
        "{}: column {} has the labels {} and {}, which differ only in {}; give --case fold to make them one "
        "level, or --case keep to keep them apart",
        file, quote(variable.name), quote(other->second), quote(level),
        parse_local_number(level) ? "how the number is written"
                                  : "letter case, width, spacing or a full stop");
  }
}

// What SQL, Stata, SAS and spreadsheets write for no value. Some are doubted only among numbers.
Labels missing_marks(Labels labels, bool has_na) {
  static const std::set<std::string> doubtful{"na", "n.a.", "null", "-", "--", "\\n", "missing"};
  bool among_numbers =
      std::erase_if(labels, [](auto& label) { return parse_local_number(label).has_value(); }) > 0;
  for (const std::string& label : labels) among_numbers &= doubtful.contains(fold_case(label));
  std::erase_if(labels, [&](const std::string& label) {
    const bool is_error = label.starts_with('#') && (label.ends_with('!') || label.ends_with('?'));
    const bool is_mark = among_numbers || is_error || label == "NULL" || label == "null" || label == "\\N";
    return !is_missing_code(label) && (has_na || !is_mark);
  });
  return labels;
}

// A few words among numbers, and codes such as -9, 88 or 997 that lie well outside the other numbers' range.
Labels odd_codes(const Labels& labels) {
  Labels odd, listed;
  std::map<std::pair<double, double>, std::string> codes;  // by distance from 0, so that a scale can grow
  std::set<double> scale;
  for (const std::string& label : labels) {
    const auto value = parse_local_number(label);
    if (!value) odd.push_back(label);
    const bool is_code = value && (*value < 0 || label.find_first_not_of("6789") == std::string::npos);
    if (is_code) codes.emplace(std::pair(std::abs(*value), *value), label);
    if (is_code) listed.push_back(label);
    if (value && !is_code) scale.insert(*value);
  }
  if (scale.empty() && odd.size() > 1) return listed;  // codes among words
  if (2 * odd.size() > labels.size() || labels.size() < 3) return {};
  if (scale.size() < 2) return odd;
  const double reach = (*scale.rbegin() - *scale.begin()) * std::max(2.0 / (scale.size() - 1), 0.25);
  for (const auto& [key, label] : codes) {
    const bool is_far = key.second < *scale.begin() - reach || key.second > *scale.rbegin() + reach;
    is_far ? odd.push_back(label) : void(scale.insert(key.second));
  }
  return odd;
}

// Some labels, and the columns that have them.
struct Finding {
  void add(std::string_view column, const Labels& found) {
    if (found.empty()) return;
    columns.add(column);
    labels.insert(found.begin(), found.end());
  }
  std::string text() const {
    return quote_list(Labels(labels.begin(), labels.end())) + " in " + columns.text();
  }

  NameList columns{};
  std::set<std::string> labels{};
};

}  // namespace

void check_levels(const Reading& reading, std::span<const Variable> variables,
                  const std::function<const Levels*(VariableId)>& levels_of, double observations) {
  Finding missing, joined, marks, codes;
  std::map<const Levels*, std::pair<Labels, Labels>> checked;
  const std::vector<ColumnId> numeric = match_columns(reading.header, reading.options.numeric, "--numeric");
  for (VariableId v = 0; v < variables.size(); ++v) {
    const Variable& variable = variables[v];
    const Levels* levels = levels_of(v);
    if (levels == nullptr) continue;
    missing.add(variable.name, levels->missing);
    joined.add(variable.name, levels->joined);
    if (reading.rules.levels_known || reading.header.declared_levels(reading.plan.variables[v])) continue;
    if (std::ranges::count(numeric, reading.plan.variables[v]) > 0) {
      if (levels->is_grouped)
        reading.note("The values of {} were put in {} narrow groups, each at its mean.", quote(variable.name),
                     variable.levels.size());
      codes.add(variable.name, odd_codes(variable.levels));
      continue;
    }
    const auto [found, is_new] = checked.try_emplace(levels);
    if (is_new) {
      check_categorical(variable, observations, reading);
      if (reading.options.letter_case == LetterCase::kAuto) check_spellings(variable, reading.header.file());
      found->second = {missing_marks(variable.levels, reading.options.na.has_value()),
                       odd_codes(variable.levels)};
    }
    marks.add(variable.name, found->second.first);
    codes.add(variable.name, found->second.second);
  }
  // --na replaces the list, so a remedy repeats what is missing already.
  Labels na = reading.options.na.value_or(Labels{"NA"});
  missing.labels.merge(std::set(marks.labels.empty() ? codes.labels : marks.labels));
  std::ranges::copy_if(missing.labels, std::back_inserter(na),
                       [&](auto& label) { return !std::ranges::count(na, label); });
  const std::string remedy = "--na " + shell_word(fmt::format("{}", fmt::join(na, ",")));
  if (!marks.labels.empty())
    reject(
        "{}: what often marks a missing value would be a level: {}; give {} if it does, and otherwise list "
        "the --levels",
        reading.header.file(), marks.text(), remedy);
  if (!joined.labels.empty()) reading.note("Spellings of one level were joined: {}.", joined.text());
  if (!codes.labels.empty())
    reading.note(
        "Taken as levels, though unlike the column's other labels: {}. Do they mean missing? Give {} if so.",
        codes.text(), remedy);
}

}  // namespace hopfit
