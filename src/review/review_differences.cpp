#include <fmt/core.h>

#include "review/listing.hpp"
#include "review/sections.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

std::vector<std::string> group_names(const Json& run) {
  std::vector<std::string> names;
  if (run["groups"].is_null()) return names;
  for (const Json& name : run["groups"].items()) names.push_back(name.string());
  return names;
}

ResultTable::Row difference_row(const Frame& tests, std::size_t t) {
  const auto figure = [&](std::string_view column) { return tests.get<double>(column)[t]; };
  const auto text = [](double value, int decimals) {
    return std::isnan(value) ? "–" : fmt::format("{:.{}f}", value, decimals);
  };
  ResultTable::Row row{.variables = {}, .is_flagged = shows_difference(figure("adjusted_p_value"))};
  row.cells = {text(figure("statistic"), 1),    std::to_string(tests.get<std::int64_t>("df")[t]),
               p_value_text(figure("p_value")), p_value_text(figure("adjusted_p_value")),
               text(figure("difference"), 3),   text(figure("std_error"), 3)};
  return row;
}

ResultTable difference_table(const Distribution& model, const Frame& tests,
                             std::span<const std::string> groups) {
  using enum ResultTable::Kind;
  ResultTable table{
      "differences", "Differences between the groups",
      "Each row tests that a term is the same in all groups. Pick terms by the adjusted p, which "
      "allows for their number."};
  table.columns = {{"Term", kText},         {"χ²", kNumber},       {"df", kNumber},        {"p", kChance},
                   {"Adjusted p", kChance}, {"Difference", kSize}, {"Std. error", kNumber}};
  const bool has_differences =
      groups.size() == 2 &&
      std::ranges::any_of(tests.get<double>("difference"), [](double value) { return !std::isnan(value); });
  if (has_differences) {
    table.caption += fmt::format(" A difference is the estimate in {} less that in {}.", quote(groups[1]),
                                 quote(groups[0]));
  }
  const TermFinder finder(model);
  const std::vector<double>& p = tests.get<double>("p_value");
  for (const std::size_t t : largest_first(p.size(), [&](auto i) { return std::isnan(p[i]) ? -2 : -p[i]; })) {
    ResultTable::Row row = difference_row(tests, t);
    row.variables = finder.variables_of(tests.get<std::string>("term")[t]);
    if (!row.variables.empty()) table.rows.push_back(std::move(row));
  }
  table.caption += listing_note(table.rows.size(), p.size(), "the clearest");
  return table;
}

std::string findings_text(const Distribution& model, const ResultTable& table) {
  NameList terms(3);
  for (const ResultTable::Row& row : table.rows) {
    if (row.is_flagged) terms.add(term_title(model, row.variables));
  }
  if (terms.count() == 0) return "No single term clearly differs.";
  return fmt::format("{} clearly {}: {}.", counted(terms.count(), "term"),
                     terms.count() == 1 ? "differs" : "differ", terms.text());
}

}  // namespace

void review_differences(const ModelContent& fitted, ReportContent& content) {
  const Frame* const tests = table_of(fitted, "differences");
  if (tests == nullptr) return;
  const Json run = fitted.run_json();
  const std::vector<std::string> groups = group_names(run);
  ResultTable table = difference_table(fitted.model, *tests, groups);
  if (run["overall_p_value"].is_number() && run["by"].is_string()) {
    const double p = run["overall_p_value"].number();
    content.checks.push_back(
        {ReportCheck::Verdict::kNote, "Groups",
         fmt::format("The network {} with {} ({}; overall p = {}). {} The estimates are of the pooled rows.",
                     shows_difference(p) ? "differs" : "is not shown to differ", quote(run["by"].string()),
                     quote_list(groups), p_value_text(p), findings_text(fitted.model, table))});
  }
  if (!table.rows.empty()) content.tables.push_back(std::move(table));
}

}  // namespace hopfit
