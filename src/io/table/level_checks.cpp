#include "io/table/level_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "hopfit/error.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"
#include "io/wording.hpp"

namespace hopfit {
namespace {

bool is_numeric_level(const std::string& level) { return parse_local_number(level).has_value(); }

bool is_fractional_level(const std::string& level) {
  const auto value = parse_local_number(level);
  return value && *value != std::floor(*value);
}

// Nearly every row has a value of its own, or there are more decimals than a rating scale has.
bool looks_continuous(const Variable& variable, double observations) {
  const auto levels = static_cast<double>(variable.levels.size());
  if (levels < 8) return false;
  if (levels > 0.9 * observations || (levels > 200 && levels > 0.5 * observations)) return true;
  const auto fractions = std::ranges::count_if(variable.levels, is_fractional_level);
  return fractions > 25 || (fractions > 0 && levels > 0.6 * observations);
}

void check_categorical(const Variable& variable, double observations, std::string_view file,
                       const DataOptions& options) {
  const auto declares = [&](const std::string& choice) { return choice.starts_with(variable.name + "="); };
  if (!looks_continuous(variable, observations) || std::ranges::any_of(options.baselines, declares)) return;
  throw InputError(
      fmt::format("{}: column {} looks like measurements or identifiers, with {} different values in {:.0f} "
                  "observations; group it into categories, or leave it out of the model or give it to "
                  "--drop. If it is categorical, say so by choosing its baseline: --baseline {}",
                  file, quote(variable.name), variable.levels.size(), observations,
                  quote(variable.name + "=" + variable.levels[0])));
}

void check_letter_case(const Variable& variable, std::string_view file) {
  std::map<std::string, std::string_view> spellings;
  for (const std::string& level : variable.levels) {
    const auto [other, is_new] = spellings.emplace(loose_key(level), level);
    if (is_new) continue;
    throw InputError(fmt::format(
        "{}: column {} has the labels {} and {}, which differ only in letter case, width, spacing or a full "
        "stop; give --case fold to make them one level, or --case keep to keep them apart",
        file, quote(variable.name), quote(other->second), quote(level)));
  }
}

// What SQL, Stata, SAS and spreadsheets write for no value. Among numbers it is hardly a level.
void check_missing_marks(const Variable& variable, std::string_view file) {
  static constexpr std::string_view kMarks[] = {"na", "n.a.", "null", ".", "-", "--", "\\n", "missing"};
  const auto is_mark = [](const std::string& level) {
    const bool is_cell_error = level.starts_with('#') && (level.ends_with('!') || level.ends_with('?'));
    return is_cell_error || std::ranges::find(kMarks, fold_case(level)) != std::end(kMarks);
  };
  const auto mark = std::ranges::find_if(variable.levels, is_mark);
  if (mark == variable.levels.end()) return;
  const auto numbers = std::ranges::count_if(variable.levels, is_numeric_level);
  const auto marks = std::ranges::count_if(variable.levels, is_mark);
  const bool is_certain = *mark == "NULL" || *mark == "null" || *mark == "\\N" || mark->starts_with('#');
  if (!is_certain && (numbers == 0 || numbers + marks < std::ssize(variable.levels))) return;
  throw InputError(
      fmt::format("{}: column {} has the label {}, which often marks a missing value; if it does, list it "
                  "with --na, and if it is a level, give --na NA",
                  file, quote(variable.name), quote(*mark)));
}

}  // namespace

std::optional<std::string> note_stray_label(const Variable& variable) {
  const auto& levels = variable.levels;
  if (levels.size() < 3 || std::ranges::count_if(levels, is_numeric_level) != std::ssize(levels) - 1)
    return std::nullopt;
  return fmt::format(
      "Column {} holds numbers and the label {}, which was taken as a level; if it means a missing "
      "value, list it with --na.",
      quote(variable.name), quote(*std::ranges::find_if_not(levels, is_numeric_level)));
}

void check_levels(const Variable& variable, double observations, std::string_view file,
                  const DataOptions& options) {
  check_categorical(variable, observations, file, options);
  if (options.letter_case == LetterCase::kAuto) check_letter_case(variable, file);
  if (!options.na) check_missing_marks(variable, file);
}

}  // namespace hopfit
