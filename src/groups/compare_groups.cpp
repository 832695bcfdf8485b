#include "groups/compare_groups.hpp"

#include <algorithm>

#include "groups/differences.hpp"
#include "input/data_content.hpp"
#include "machine/stopwatch.hpp"
#include "model/scale.hpp"
#include "parallel/crew.hpp"
#include "scores/contrasts.hpp"
#include "text/escape.hpp"
#include "text/frame_rows.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// The groups that have rows, in the order of their levels.
struct Groups {
  std::string column;
  std::vector<std::string> names{};
  std::vector<double> sizes{};
  Columns of_row{};
  double without_group = 0;
};

Groups find_groups(const Dataset& data, const Dataset& by, const GroupTestOptions& options) {
  constexpr std::size_t kMostGroups = 20;
  constexpr double kSmallestGroup = 10;
  if (by.variables.empty()) reject("name the column of the groups with --by");
  if (options.resamples < 19 || options.resamples > 1'000'000)
    reject("--resamples is {}; give from 19 to 1000000, such as 999", options.resamples);
  const Variable& variable = by.variables[0];
  std::vector<Level> levels = by.load_all().unpack(0);
  Groups groups{variable.name};
  std::vector<double> sizes(variable.levels.size());
  for (std::size_t row = 0; row < data.rows; ++row) {
    if (!data.weights.survey.empty() && data.weights.survey[row] == 0) continue;
    (levels[row] == kMissingLevel ? groups.without_group : sizes[levels[row]]) +=
        data.weights.counts.empty() ? 1 : data.weights.counts[row];
  }
  std::vector<Level> renumbered(sizes.size(), kMissingLevel);
  for (std::size_t level = 0; level < sizes.size(); ++level) {
    if (sizes[level] == 0) continue;
    renumbered[level] = static_cast<Level>(groups.names.size());
    groups.names.push_back(variable.levels[level]);
    groups.sizes.push_back(sizes[level]);
  }
  if (groups.names.size() < 2 || groups.names.size() > kMostGroups)
    reject("--by: {} makes {}; name a column that makes from 2 to {}", quote(variable.name),
           counted(groups.names.size(), "group"), kMostGroups);
  if (const auto smallest = std::ranges::min_element(groups.sizes); *smallest < kSmallestGroup) {
    reject("--by: the group {} of {} has only {}, and it takes {}; join it to another, or leave its rows out",
           quote(groups.names[smallest - groups.sizes.begin()]), quote(variable.name),
           counted(*smallest, "observation"), kSmallestGroup);
  }
  for (Level& level : levels) level = level == kMissingLevel ? level : renumbered[level];
  groups.of_row = Columns(data.rows);
  groups.of_row.add(static_cast<std::uint32_t>(groups.names.size()), levels);
  return groups;
}

std::vector<GroupScores> scores_of(const Dataset& data) {
  constexpr std::size_t kMostRegressedValues = 30;
  std::vector<GroupScores> all(data.variables.size());
  if (!has_scores(data.variables)) return all;
  const Contrasts contrasts(data.variables,
                            summarise_columns(data, Weighting(data.rows, data.weights)).frequencies);
  for (VariableId v = 0; v < all.size(); ++v) {
    const Variable& variable = data.variables[v];
    if (!is_scored(variable)) continue;
    for (const Contrast& contrast : contrasts.of(v))
      (contrast.is_quadratic ? all[v].quadratic : all[v].linear)
          .assign(contrast.values.begin(), contrast.values.end() - 1);
    all[v].spread = contrasts.of(v)[0].spread;
    all[v].is_regressed = variable.scale != Scale::kNumeric || variable.levels.size() <= kMostRegressedValues;
  }
  return all;
}

// Returns the most parameters that any variable has in one group.
std::size_t require_testable(const TermSet& terms, std::span<const GroupScores> scores, const Dataset& data,
                             const Groups& groups) {
  constexpr std::size_t kMostParameters = 4000;
  std::size_t most = 0;
  for (VariableId v = 0; v < terms.variable_count(); ++v) {
    if (terms.levels(v) > 1 && scores[v].is_regressed)
      most = std::max(most, NodeRegression::size_of(terms, scores, v));
    if (most * groups.names.size() <= kMostParameters) continue;
    reject(
        "the terms of {} have {} parameters in all groups together, and the limit is {}; join rare levels, "
        "or give fewer terms",
        quote(data.variables[v].name), most * groups.names.size(), kMostParameters);
  }
  return most;
}

Frame frame_of(const Differences& found, const Distribution& model) {
  FrameRows<std::string, double, std::int64_t, double, double, double, double> rows(
      "term", "statistic", "df", "p_value", "adjusted_p_value", "difference", "std_error");
  for (const Difference& term : found.terms) {
    rows.add(escaped_term(model.variables, model.terms[term.term]), term.statistic, term.df, term.p_value,
             term.adjusted_p_value, term.difference, term.std_error);
  }
  return rows.take();
}

void note_limits(const Differences& found, const Groups& groups, std::size_t most_parameters,
                 std::vector<std::string>& notes) {
  constexpr double kRowsForAParameter = 5;
  if (groups.without_group > 0)
    notes.push_back(
        fmt::format("The tests leave out {} without a group.", counted(groups.without_group, "observation")));
  if (found.terms.empty()) notes.emplace_back("The model has no interaction, so nothing was compared.");
  if (const auto untested = std::ranges::count(found.terms, 0U, &Difference::df); untested > 0) {
    notes.push_back(
        fmt::format("There is no test of {}: some group has too few complete rows in which its variables "
                    "vary, or they are all covariates with many values.",
                    counted(untested, "interaction")));
  }
  if (std::ranges::min(groups.sizes) < kRowsForAParameter * static_cast<double>(most_parameters)) {
    notes.emplace_back(
        "The smallest group has under 5 observations for each parameter of some variable, so the tests "
        "are rough and weak. Join rare levels, or give fewer terms.");
  }
}

ComparedGroups add_tests(ModelContent pooled, const Dataset& data, const std::vector<GroupScores>& scores,
                         const Groups& groups, const GroupTestOptions& options) {
  const TermSet& terms = pooled.model.terms;
  const std::size_t most_parameters = require_testable(terms, scores, data, groups);
  const Differences found =
      test_differences({terms, scores, data.load_all(), groups.of_row[0], Weighting(data.rows, data.weights)},
                       options.resamples, options.estimator.seed);
  std::erase_if(pooled.tables, [](const auto& table) { return table.first != "coefficients"; });
  pooled.tables["differences"] = frame_of(found, pooled.model);
  note_limits(found, groups, most_parameters, pooled.summary.notes);
  pooled.record.details.add("by", groups.column).add("groups", groups.names).add("group_sizes", groups.sizes);
  pooled.record.details.add("resamples", options.resamples).add("overall_p_value", found.overall_p_value);
  return {std::move(pooled), groups.names, found.overall_p_value};
}

}  // namespace

GroupComparison ComparedGroups::into_value() && {
  return {std::move(pooled).into_value(), std::move(groups), overall_p_value};
}

ComparedGroups compare_loaded(Problem problem, const GroupTestOptions& options, Ship ship, Session& session) {
  const Dataset data = problem.data;
  const Groups groups = find_groups(data, problem.groups, options);
  const std::vector<GroupScores> scores = scores_of(data);
  require_testable(problem.terms, scores, data, groups);
  return add_tests(content_of(estimate_model(std::move(problem), options.estimator, ship, session)), data,
                   scores, groups, options);
}

ComparedGroups compare_loaded(LoadedData loaded, const GroupTestOptions& options, Session& session) {
  const Dataset data = loaded.data;
  const Groups groups = find_groups(data, loaded.groups, options);
  const Model learned =
      learn(DataContent::trusted(std::move(loaded)), options.selection, options.estimator, session);
  return add_tests(ModelContent::of(learned), data, scores_of(data), groups, options);
}

GroupComparison compare_groups(const Data& data, const std::optional<Terms>& terms,
                               const GroupTestOptions& options, Session& session) {
  const ActiveSession scope(session);
  const Stopwatch clock;
  ComparedGroups compared = terms ? compare_loaded(load_problem(data, *terms), options, Ship::kAuto, session)
                                  : compare_loaded(load_data(data), options, session);
  compared.pooled.summary.seconds = clock.total();
  return std::move(compared).into_value();
}

}  // namespace hopfit
