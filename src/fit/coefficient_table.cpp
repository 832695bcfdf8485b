#include "fit/coefficient_table.hpp"

#include <algorithm>
#include <cmath>

#include "scores/basis.hpp"
#include "text/escape.hpp"
#include "text/frame_rows.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

constexpr std::string_view kCoefficientColumns[] = {"term",     "levels",    "component",
                                                    "estimate", "std_error", "status"};

std::string nominal_levels(std::span<const Variable> variables, const Feature& feature) {
  std::string levels;
  for (const Contrast* contrast : feature) {
    const std::vector<std::string>& labels = variables[contrast->variable].levels;
    if (contrast->level > 0 && labels.size() > 2)
      append_escaped(levels += levels.empty() ? "" : ":", labels[contrast->level]);
  }
  return levels;
}

// All of a few rows, and otherwise those furthest from zero in standard errors.
void keep_clearest(std::vector<Parameter>& rows) {
  if (rows.size() <= kWhollyShownParameters) return;
  std::erase_if(rows, [](const Parameter& row) { return row.status != "ok" || !(row.std_error > 0); });
  std::ranges::stable_sort(rows, {},
                           [](const Parameter& row) { return -std::abs(row.estimate) / row.std_error; });
  rows.resize(std::min(rows.size(), kClearestParameters));
}

}  // namespace

std::size_t coefficient_count(std::span<const Variable> variables, std::span<const VariableId> term) {
  std::size_t count = 1;
  for (const VariableId v : term) count *= is_scored(variables[v]) ? 1 : variables[v].levels.size() - 1;
  return count +
         (term.size() == 2 && has_quadratic(variables[term[0]]) && has_quadratic(variables[term[1]]) ? 1 : 0);
}

Frame coefficient_frame(std::span<const Variable> variables, const ScoreBasis& basis, const Estimates& raw) {
  using std::string;
  FrameRows<string, string, string, double, double, string> rows("term", "levels", "component", "estimate",
                                                                 "std_error", "status");
  for (TermId t = 0; t < basis.terms.size(); ++t) {
    for (std::size_t j = basis.offset(t); basis.terms[t].size() > 1 && j < basis.offset(t + 1); ++j) {
      rows.add(escaped_term(variables, basis.terms[t]), nominal_levels(variables, basis.feature(j)),
               basis.feature(j)[0]->is_quadratic ? "quadratic" : "linear", raw.parameters[j],
               raw.std_errors[j], string(kStatusNames[static_cast<int>(raw.statuses[j])]));
    }
  }
  return rows.take();
}

void summarise_coefficients(const Distribution& model, const Frame& coefficients, FitSummary& summary) {
  if (!std::ranges::equal(coefficients.columns, kCoefficientColumns, {}, &Frame::Column::name)) return;
  summary.parameters = coefficients.rows();
  for (const std::uint32_t levels : model.terms.levels()) summary.parameters += levels - 1;
  const auto text = [&](std::string_view name, std::size_t row) {
    return coefficients.get<std::string>(name)[row];
  };
  summary.highlights.clear();
  for (std::size_t row = 0; row < coefficients.rows(); ++row) {
    if (text("component", row) != "linear") continue;
    summary.highlights.push_back({text("term", row), text("levels", row),
                                  coefficients.get<double>("estimate")[row],
                                  coefficients.get<double>("std_error")[row], text("status", row)});
  }
  keep_clearest(summary.highlights);
}

void note_scores(std::span<const Variable> variables, std::vector<std::string>& notes) {
  NameList uneven;
  for (const Variable& variable : variables) {
    if (!is_scored(variable) || variable.scale == Scale::kNumeric) continue;
    std::vector<double> values = level_values(variable);
    std::ranges::sort(values);
    const auto is_uneven = [&](double a, double b) {
      return std::abs((b - a) / (values[1] - values[0]) - 1) > 1e-6;
    };
    if (std::ranges::adjacent_find(values, is_uneven) != values.end()) uneven.add(variable.name);
  }
  if (uneven.count() > 0) {
    notes.push_back(
        fmt::format("The levels of {} are not evenly spaced, but their ranks are. List a level that no "
                    "row has with --levels, and a code for a missing value with --na.",
                    uneven.text()));
  }
  notes.push_back(fmt::format(
      "An edge's linear coefficient is the log odds ratio for a step of one in each of its variables{}",
      std::ranges::count_if(variables, has_quadratic) > 1
          ? ", at the middle of an ordinal scale. coefficients.csv has the quadratic ones too."
          : "."));
}

}  // namespace hopfit
