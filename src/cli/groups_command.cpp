#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "api/with_settings.hpp"
#include "cli/command.hpp"
#include "cli/figures.hpp"
#include "cli/fit_summary.hpp"
#include "cli/short_names.hpp"
#include "options/shared_options.hpp"
#include "text/report_content.hpp"
#include "text/wording.hpp"

namespace hopfit::cli {
namespace {

// The clearest differences first.
std::vector<std::size_t> tested_terms(const Frame& table) {
  const std::vector<double>& p_values = table.get<double>("p_value");
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < p_values.size(); ++row) {
    if (!std::isnan(p_values[row])) rows.push_back(row);
  }
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return p_values[row]; });
  return rows;
}

void print_differences(const Frame& table, std::span<const std::size_t> rows) {
  std::vector<Parameter> names;
  for (const std::size_t row : rows) names.emplace_back().term = table.get<std::string>("term")[row];
  shorten_names(names, &Parameter::term);
  std::size_t width = 4;
  for (const Parameter& name : names) width = std::max(width, name.term.size());
  constexpr std::string_view kLine = "  {:{}}  {:>9}  {:>4}  {:>9}  {:>10}  {:>10}  {:>9}\n";
  fmt::print("\n");
  fmt::print(kLine, "term", width, "statistic", "df", "p", "adjusted p", "difference", "std_error");
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto at = [&](std::string_view column) { return table.get<double>(column)[rows[i]]; };
    fmt::print(kLine, names[i].term, width, decimals(at("statistic"), 2),
               table.get<std::int64_t>("df")[rows[i]], digits(at("p_value"), 2),
               digits(at("adjusted_p_value"), 2), decimals(at("difference"), 4),
               decimals(at("std_error"), 4));
  }
}

void print_group_comparison(const GroupComparison& comparison, const std::string& folder) {
  constexpr std::size_t kShown = 8;
  const Frame table = comparison.pooled.table("differences");
  const std::vector<std::size_t> rows = tested_terms(table);
  const auto clear = std::ranges::count_if(table.get<double>("adjusted_p_value"), shows_difference);
  fmt::print("Compared {} between the groups {}, in {}.\n", counted(rows.size(), "interaction"),
             quote_list(comparison.groups), duration(comparison.pooled.summary().seconds));
  fmt::print("The test that none differs gives p = {}. With an adjusted p of at most 0.05: {}.\n",
             digits(comparison.overall_p_value, 3), counted(clear, "interaction"));
  if (!rows.empty()) print_differences(table, std::span(rows).first(std::min(rows.size(), kShown)));
  if (std::ranges::any_of(table.get<double>("difference"), [](double value) { return !std::isnan(value); }))
    fmt::print("\nA difference is the estimate in {} less that in {}.\n", quote(comparison.groups[1]),
               quote(comparison.groups[0]));
  print_notes(comparison.pooled.summary().notes);
  fmt::print("\nThe tests are in differences.csv, with the model of the pooled rows, in {}\n", folder);
}

}  // namespace

Command groups_command() {
  Command command("groups", "Test whether the edges differ between groups of rows");
  auto& options = command.state<GroupsOptions>();
  command.needs = "--by COLUMN --out DIR";
  command.details =
      "The groups' sizes and main effects may differ freely. Without a model, one is learned from all rows.";
  command.option("DATA", options.data.path, "A CSV file of rows or cell counts, or a packed file").required();
  add_group_options(command, options.data.by, options.test.resamples);
  add_model_options(command, options.model);
  command.option("--lfdr Q", options.test.selection.lfdr, "The sparsity of a learned model, as for learn");
  add_output_options(command, options.output);
  add_estimator_options(command, options.test.estimator);
  add_data_options(command, options.data);
  add_cluster_options(command, options.output, options.ship);
  command.example("hopfit groups survey.csv --by sex --out comparison");
  command.example("hopfit groups panel.csv --by wave --cluster person --formula '.^2' --out comparison");
  command.run = [&options](Invocation& call) {
    const GroupComparison comparison = compare_groups(options, call.session, call.settings);
    print_group_comparison(comparison, options.output.path);
    return comparison.pooled.summary().converged ? kExitDone : kExitFailed;
  };
  return command;
}

}  // namespace hopfit::cli
