#include "review/review.hpp"

#include <algorithm>
#include "fit/coefficient_table.hpp"
#include "review/listing.hpp"
#include "review/sections.hpp"
#include "text/wording.hpp"
#include "use/operations.hpp"

namespace hopfit {
namespace {

// An edge between scales has fewer coefficients than its table has cells.
std::size_t fitted_parameters(const ModelContent& fitted) {
  FitSummary summary;
  summary.parameters = fitted.model.parameters.size();
  if (const Frame* coefficients = table_of(fitted, "coefficients"))
    summarise_coefficients(fitted.model, *coefficients, summary);
  return summary.parameters;
}

std::vector<std::string> model_facts(const ModelContent& fitted) {
  const Distribution& model = fitted.model;
  const RunRecord& run = fitted.record;
  std::size_t edges = 0;
  for (TermId t = 0; t < model.terms.size(); ++t) edges += model.terms[t].size() == 2 ? 1 : 0;
  std::vector<std::string> facts{counted(model.variables.size(), "variable"), counted(edges, "edge"),
                                 counted(fitted_parameters(fitted), "parameter")};
  if (!model.impossible.empty()) facts.emplace_back("impossible cells, which are not shown");
  if (run.method.empty()) return facts;
  facts.push_back(
      fmt::format("fitted to {} by the method {}", counted(run.observations, "observation"), run.method));
  if (const FitStatistics& fit = run.statistics; std::isfinite(fit.deviance) && std::isfinite(fit.df))
    facts.push_back(fmt::format("deviance {:.1f} on {:g} degrees of freedom", fit.deviance, fit.df));
  return facts;
}

// Such as the errors of a model that was not fitted.
void drop_empty_columns(ResultTable& table) {
  std::ptrdiff_t cell = 0;
  for (auto column = table.columns.begin() + 1; column != table.columns.end();) {
    const auto is_empty = [&](const ResultTable::Row& row) { return row.cells[cell] == "–"; };
    if (column->kind != ResultTable::Kind::kBar && std::ranges::all_of(table.rows, is_empty)) {
      for (ResultTable::Row& row : table.rows) row.cells.erase(row.cells.begin() + cell);
      column = table.columns.erase(column);
    } else if (column++->kind != ResultTable::Kind::kBar) {
      ++cell;
    }
  }
}

// As the fit found, unless the user says otherwise of neighbouring rows.
bool has_dependent_rows(const RunRecord& run, const Weighting& weighting, Dependence asked) {
  if (asked == Dependence::kSerial || !weighting.design.empty()) return true;
  return run.has_design() && (asked == Dependence::kAuto || run.dependence != "serial");
}

void review_data(const ModelContent& fitted, const ReviewedData& given, const Computing& computing,
                 ReportContent& content) {
  const Dataset& data = *given.rows;
  const Weighting weighting(data.rows, data.weights);
  content.facts.push_back(
      fmt::format("checked against {} in {}", grouped_digits(weighting.observations), given.name));
  const bool has_design = has_dependent_rows(fitted.record, weighting, given.dependence);
  review_margins(fitted, data, weighting, has_design, cells_in(computing.memory), computing.seed, content);
  review_absent_edges(fitted, data, has_design, content);
  review_row_order(data, fitted.record.has_design(), computing.seed, content);
}

}  // namespace

ReportContent review(const ModelContent& fitted, const VariableGroups& groups, const ReviewedData& data,
                     const Computing& computing) {
  ReportContent content;
  content.facts = model_facts(fitted);
  content.network = review_network(fitted, groups);
  review_fit(fitted, content);
  review_selection(fitted, content);
  review_differences(fitted, content);
  if (data.rows != nullptr) {
    review_data(fitted, data, computing, content);
  } else {
    content.checks.push_back(
        {ReportCheck::Verdict::kUnchecked, "Fit to the data",
         "Add --data to check the margins, the missing edges and the order of the rows."});
  }
  give_verdict(content);
  tabulate_edges(fitted, content);
  tabulate_variables(fitted, content);
  tabulate_parameters(fitted, content);
  std::ranges::for_each(content.tables, drop_empty_columns);
  return content;
}

}  // namespace hopfit
