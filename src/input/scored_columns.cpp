#include "input/scored_columns.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "model/scale.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// With two levels every model is the same.
void make_ordinal(Variable& variable, Trend trend, bool is_arranged = false) {
  if (variable.levels.size() < 3) return;
  if (is_arranged && linear_scores(variable).empty() &&
      !std::ranges::is_sorted(variable.levels, {}, fold_case) &&
      !std::ranges::is_sorted(variable.levels, {}, compose))
    declare_order(variable);
  variable.scores = linear_scores(variable);
  if (variable.scores.empty()) {
    reject(
        "--ordinal: the levels of {} are not all numbers, and have no declared order: {}. List them in "
        "order with --levels, or leave the column out of --ordinal",
        quote(variable.name), quote_list(variable.levels));
  }
  variable.scale = trend == Trend::kLinear ? Scale::kLinear : Scale::kQuadratic;
}

void make_numeric(Variable& variable) {
  if (variable.levels.size() < 2) return;
  variable.scores = level_values(variable);
  if (variable.scores.empty()) {
    const auto word = std::ranges::find_if(variable.levels, [](const std::string& level) {
      return level_values({"", {level}}).empty();
    });
    refuse_word(variable.name, *word);
  }
  variable.scale = Scale::kNumeric;
}

}  // namespace

void refuse_word(std::string_view column, std::string_view label) {
  reject("--numeric: column {} has the label {}, which is not a number; correct it, or list it with --na",
         quote(column), quote(label));
}

void declare_scores(Dataset& data, std::span<const ColumnId> columns, const Header& header,
                    const DataOptions& options, bool has_factors) {
  if (options.ordinal.empty() && options.numeric.empty()) return;
  const auto listed = [&](const std::vector<std::string>& patterns, std::string_view option) {
    const std::vector<ColumnId> matches = match_columns(header, patterns, option);
    return std::set(matches.begin(), matches.end());
  };
  const std::set<ColumnId> ordinal = listed(options.ordinal, "--ordinal");
  const std::set<ColumnId> numeric = listed(options.numeric, "--numeric");
  for (std::size_t v = 0; v < columns.size(); ++v) {
    if (ordinal.contains(columns[v]) && numeric.contains(columns[v]))
      reject("both --ordinal and --numeric name {}; give it to one of them", quote(data.variables[v].name));
    if (ordinal.contains(columns[v])) make_ordinal(data.variables[v], options.trend, has_factors);
    if (numeric.contains(columns[v])) make_numeric(data.variables[v]);
  }
}

void name_scored_columns(const Header& header, std::span<const std::size_t> kept, DataOptions& options) {
  const auto rewrite = [&](std::vector<std::string>& patterns, std::string_view option) {
    const std::vector<ColumnId> matches = match_columns(header, patterns, option);
    patterns.clear();
    for (const ColumnId c : matches) {
      if (std::ranges::binary_search(kept, c)) patterns.push_back(header.names()[c]);
    }
  };
  rewrite(options.ordinal, "--ordinal");
  rewrite(options.numeric, "--numeric");
}

void make_factors_ordinal(LoadedData& loaded, std::span<const std::string> ordered_factors, Trend trend) {
  const std::set<std::string_view> factors(ordered_factors.begin(), ordered_factors.end());
  NameList names;
  for (Variable& variable : loaded.data.variables) {
    if (variable.scale != Scale::kOrdered || !factors.contains(variable.name)) continue;
    make_ordinal(variable, trend);
    names.add(variable.name);
  }
  if (names.count() == 0) return;
  loaded.notes.push_back(
      fmt::format("Ordered factors are taken as ordinal: {}. Make one an unordered factor for its edges to "
                  "be full tables.",
                  names.text()));
}

void suggest_ordinal(LoadedData& loaded) {
  constexpr std::size_t kFewestItems = 3;
  constexpr std::size_t kMostLevels = 11;
  if (has_scores(loaded.data.variables)) return;
  NameList items;
  for (const Variable& variable : loaded.data.variables) {
    std::vector<double> steps = variable.scale == Scale::kOrdered ? variable.scores : level_values(variable);
    std::ranges::sort(steps);
    const bool is_even =
        std::ranges::adjacent_find(steps, [](double a, double b) { return b - a != 1; }) == steps.end();
    if (is_even && steps.size() > 3 && steps.size() <= kMostLevels) items.add(variable.name);
  }
  if (items.count() < kFewestItems) return;
  loaded.notes.push_back(fmt::format(
      "These columns look like rating scales: {}. If they are, list them in --ordinal: an edge then has two "
      "parameters, and far fewer rows will find it.",
      items.text()));
}

// A chosen baseline has moved to the front, so the first level says nothing.
std::vector<double> trend_scores(Variable variable) {
  if (variable.levels.size() > 2 && linear_scores(variable).empty() &&
      !std::ranges::is_sorted(std::span(variable.levels).subspan(1), {}, compose))
    declare_order(variable);
  return linear_scores(variable);
}

std::optional<Level> nearest_level(const Variable& variable, std::string_view label) {
  const std::optional<double> value = parse_local_number(label);
  if (variable.scale != Scale::kNumeric || !value) return std::nullopt;
  const auto distance = [&](double score) { return std::abs(score - *value); };
  return static_cast<Level>(std::ranges::min_element(variable.scores, {}, distance) -
                            variable.scores.begin());
}

}  // namespace hopfit
