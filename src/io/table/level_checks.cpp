#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "hopfit/error.hpp"
#include "io/numbers.hpp"
#include "io/table/table_checks.hpp"
#include "io/text.hpp"
#include "io/wording.hpp"

namespace hopfit {
namespace {

using Labels = std::vector<std::string>;

bool is_numeric_level(const std::string& level) { return parse_local_number(level).has_value(); }
bool is_fractional_level(const std::string& level) {
  return std::fmod(parse_local_number(level).value_or(0), 1) != 0;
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
  const bool may_count =
      std::ranges::all_of(variable.levels, [](auto& level) { return parse_whole(level).has_value(); });
  throw InputError(fmt::format(
      "{}: column {} looks like measurements or identifiers{}, with {} different values in {:.0f} "
      "observations; {}group it into categories, or leave it out of the model or give it to --drop. If it is "
      "categorical, list its --levels, or choose its baseline: --baseline {}",
      file, quote(variable.name), may_count ? ", or counts" : "", variable.levels.size(), observations,
      may_count ? "for counts give --count " + shell_word(variable.name) + " and otherwise " : "",
      shell_word(variable.name + "=" + variable.levels[0])));
}

void check_spellings(const Variable& variable, std::string_view file) {
  std::map<std::string, std::string_view> spellings;
  for (const std::string& level : variable.levels) {
    const auto [other, is_new] = spellings.emplace(level_key(level, LetterCase::kFold), level);
    if (is_new) continue;
    throw InputError(
        fmt::format("{}: column {} has the labels {} and {}, which differ only in {}; give --case fold to "
                    "make them one level, or --case keep to keep them apart",
                    file, quote(variable.name), quote(other->second), quote(level),
                    is_numeric_level(level) ? "how the number is written"
                                            : "letter case, width, spacing or a full stop"));
  }
}

// What SQL, Stata, SAS and spreadsheets write for no value. Some are doubted only among numbers.
Labels missing_marks(Labels labels, bool has_na) {
  static constexpr std::string_view kDoubtful[] = {"na", "n.a.", "null", "-", "--", "\\n", "missing"};
  const auto is_doubtful = [](const std::string& label) {
    return std::ranges::count(kDoubtful, fold_case(label)) > 0;
  };
  const bool has_numbers = std::erase_if(labels, is_numeric_level) > 0;
  const bool among_numbers = has_numbers && std::ranges::all_of(labels, is_doubtful);
  std::erase_if(labels, [&](const std::string& label) {
    const bool is_error = label.starts_with('#') && (label.ends_with('!') || label.ends_with('?'));
    const bool is_mark = among_numbers || is_error || label == "NULL" || label == "null" || label == "\\N";
    return !is_missing_code(label) && (has_na || !is_mark);
  });
  return labels;
}

// A few words among numbers, and codes such as -9, 88 or 997 that lie well outside the other numbers' range.
Labels odd_codes(const Labels& labels) {
  Labels odd;
  std::map<double, std::string> codes;
  double least = HUGE_VAL, most = -HUGE_VAL, plain = 0;
  for (const std::string& label : labels) {
    const auto value = parse_local_number(label);
    if (!value) {
      odd.push_back(label);
    } else if (*value < 0 || label.find_first_not_of("6789") == std::string::npos) {
      codes.emplace(*value, label);
    } else {
      least = std::min(least, *value), most = std::max(most, *value), ++plain;
    }
  }
  if (2 * odd.size() > labels.size() || labels.size() < 3) return {};
  if (plain < 2) return odd;
  const double reach = (most - least) * std::max(2 / (plain - 1), 0.25);
  for (auto code = codes.rbegin(); code != codes.rend(); ++code)
    least = code->first >= least - reach ? std::min(least, code->first) : least;
  for (const auto& [value, label] : codes) {
    if (value < least || value > most + reach)
      odd.push_back(label);
    else
      most = std::max(most, value);
  }
  return odd;
}

// Some labels, each once, and the columns that have them.
struct Finding {
  void add(std::string_view column, const Labels& found) {
    if (!found.empty()) columns.add(column);
    std::ranges::copy_if(found, std::back_inserter(labels),
                         [&](auto& label) { return std::ranges::count(labels, label) == 0; });
  }
  std::string text() const {
    return fmt::format("{} in column{} {}", quote_list(labels), columns.count() > 1 ? "s" : "",
                       columns.text());
  }

  NameList columns{};
  Labels labels{};
};

}  // namespace

std::vector<std::string> check_levels(const Codebook& book, const Header& header,
                                      std::span<const ColumnId> columns, double observations,
                                      const ReadRules& rules, const DataOptions& options) {
  Finding missing{.labels = options.na.value_or(Labels{"NA"})}, marks, codes;
  NameList joined;
  std::string example;
  std::map<const Levels*, std::pair<Labels, Labels>> checked;
  for (VariableId v = 0; v < columns.size(); ++v) {
    const Variable& variable = book.variables()[v];
    const Levels& levels = book.levels_of(v);
    missing.add(variable.name, levels.missing);
    if (!levels.joined.empty()) example = levels.joined, joined.add(variable.name);
    if (rules.levels_known || header.declared_levels(columns[v]) != nullptr) continue;
    const auto [found, is_new] = checked.try_emplace(&levels);
    if (is_new) {
      check_categorical(variable, observations, header.file(), options);
      if (options.letter_case == LetterCase::kAuto) check_spellings(variable, header.file());
      found->second = {missing_marks(variable.levels, options.na.has_value()), odd_codes(variable.levels)};
    }
    marks.add(variable.name, found->second.first);
    codes.add(variable.name, found->second.second);
  }
  // --na replaces the list, so a remedy repeats what is missing already.
  missing.add("", marks.labels.empty() ? codes.labels : marks.labels);
  const std::string remedy = "--na " + shell_word(fmt::format("{}", fmt::join(missing.labels, ",")));
  if (!marks.labels.empty()) {
    throw InputError(
        fmt::format("{}: {} would be taken for levels, but often mark missing values; give {} if they do, "
                    "and otherwise list the --levels",
                    header.file(), marks.text(), remedy));
  }
  std::vector<std::string> notes;
  if (joined.count() > 0)
    notes.push_back(
        fmt::format("Labels such as {} were joined into one level in {}.", example, joined.text()));
  if (!codes.labels.empty())
    notes.push_back(fmt::format(
        "Taken as levels, though far from the other numbers: {}. Do they mean missing? Give {} if so.",
        codes.text(), remedy));
  return notes;
}

}  // namespace hopfit
