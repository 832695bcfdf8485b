#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "estimate/equations/margin_check.hpp"
#include "inference/exact_inference.hpp"
#include "inference/sampling/mixing.hpp"
#include "model/scale.hpp"
#include "region/cost_model.hpp"
#include "review/sections.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// A gap below this is of no practical weight, however many rows prove it.
constexpr double kNotableGap = 0.02;
// A gap above this spoils predictions, even if dependent rows leave its chance unknown.
constexpr double kLargeGap = 0.1;

struct WorstCell {
  const MarginPair* margin;
  std::size_t cell;
  double deviation;

  double observed() const { return margin->observed[cell]; }
  double fitted() const { return margin->fitted[cell]; }
  double gap() const { return std::abs(observed() - fitted()); }
};

// Each margin's cell with the largest deviation, the largest first.
std::vector<WorstCell> worst_cells(const MarginCheck& check) {
  std::vector<WorstCell> cells;
  for (const MarginPair& margin : check.margins) {
    WorstCell& worst = cells.emplace_back(WorstCell{&margin, 0, 0});
    for (std::size_t cell = 0; cell < margin.fitted.size(); ++cell) {
      const double deviation = check.deviation(margin, cell);
      if (std::abs(deviation) > std::abs(worst.deviation)) worst = {&margin, cell, deviation};
    }
  }
  std::ranges::stable_sort(cells, std::greater(),
                           [](const WorstCell& cell) { return std::abs(cell.deviation); });
  return cells;
}

std::string cell_title(const Distribution& model, const WorstCell& worst) {
  std::string title;
  const auto add = [&](VariableId v, const std::string& level) {
    title += fmt::format("{}{}={}", title.empty() ? "" : ", ", model.variables[v].name, level);
  };
  for_each_level_in_cell(model.variables, worst.margin->variables, worst.cell, add);
  return title;
}

// Its time goes with the cells of the junction tree times the parameters.
bool is_exact_fit_quick(const Distribution& model) {
  constexpr double kMostWork = 1e9;
  const auto parameters = static_cast<double>(model.parameters.size());
  if (parameters > kMaxInformationSize) return false;
  const Factors factors = to_factors(model);
  return ExactInference(factors, kMostWork / parameters).fits();
}

// The likeliest cause of a gap that has not been dealt with.
std::string margins_advice(const ModelContent& fitted, const WorstCell& cell, const Weighting& weighting) {
  const MarginPair& margin = *cell.margin;
  const RunRecord& run = fitted.record;
  if (run.method.empty()) return "Fit the model's terms to these data.";
  if (std::abs(weighting.observations - run.observations) > 0.5)
    return "These are not the rows that were fitted. To describe them too, fit the model to both.";
  if (has_scores(fitted.model.variables) && margin.variables.size() > 1)
    return "An edge between scales holds only their trend. If the rest matters, fit full tables instead.";
  if (fitted_option(fitted, "ridge", 0) > 0) return "A ridge does this. Fit again with a smaller --ridge.";
  if (std::isnan(run.drift) && !run.has_likelihood())
    return "Fit again with --method auto, which corrects this.";
  // Leaving out a share of the rows moves a cell by no more than that.
  if (run.missing != "none" && 1 - margin.rows / weighting.total() > cell.gap())
    return "The rows that have these values may differ from the rest. Look at why values are missing.";
  if (run.has_likelihood())
    return "The fit has the margins of its own rows, so check that these are the same.";
  if (is_exact_fit_quick(fitted.model)) return "Fit again with --method exact.";
  return run.was_refined() ? more_edges_advice(run) : "Fit again with --refine.";
}

ReportCheck margins_check(const ModelContent& fitted, std::span<const WorstCell> worst, std::size_t cells,
                          const Weighting& weighting, bool are_rows_dependent) {
  const Distribution& model = fitted.model;
  const auto is_off = [chance = largest_chance_deviation(cells)](const WorstCell& cell) {
    return std::abs(cell.deviation) > chance && cell.gap() > kNotableGap;
  };
  const auto first = std::ranges::find_if(worst, is_off);
  if (first == worst.end()) {
    return {ReportCheck::Verdict::kFine, "Margins",
            fmt::format("Those plotted are within {} of the data's, or within chance.", kNotableGap),
            kForPrediction};
  }
  const auto shares = [&](const WorstCell& cell) {
    return fmt::format("The data have {} in {:.3f} of the rows, and the model in {:.3f}.",
                       cell_title(model, cell), cell.observed(), cell.fitted());
  };
  const double limit = are_rows_dependent ? kLargeGap : kNotableGap;
  const auto is_missed = [&](const WorstCell& cell) { return is_off(cell) && cell.gap() > limit; };
  const auto missed = std::ranges::find_if(worst, is_missed);
  if (missed == worst.end()) {
    return {
        ReportCheck::Verdict::kNote, "Margins",
        shares(*first) + " The rows depend on each other, so it is not known whether that is beyond chance."};
  }
  return {ReportCheck::Verdict::kAttention, "Margins",
          fmt::format("The model misses {} of {}, by over {}{}. {}",
                      grouped_digits(std::ranges::count_if(worst, is_missed)), grouped_digits(worst.size()),
                      limit, are_rows_dependent ? "" : " and beyond chance", shares(*missed)),
          kForPrediction, margins_advice(fitted, *missed, weighting)};
}

// The margins themselves say more of the predictions than the fit's own test did.
void overrule_the_fit(std::vector<ReportCheck>& checks) {
  for (ReportCheck& check : checks) {
    if (check.verdict == ReportCheck::Verdict::kFine) check.purposes &= ~kForPrediction;
  }
}

std::string margins_caption(const MarginCheck& check) {
  return fmt::format(
      "Each point is a cell of one of {}{}. {} The table has the largest gaps in standard errors, z.",
      counted(check.margins.size(), "margin"), check.partial ? ", a sample of the model's" : "",
      check.chains == 0
          ? "The fitted shares are exact."
          : fmt::format("The fitted shares come from {}.", counted(check.chains, "Gibbs chain")));
}

}  // namespace

void review_margins(const ModelContent& fitted, const Dataset& data, const Weighting& weighting,
                    bool are_rows_dependent, double max_cells, std::uint64_t seed, ReportContent& content) {
  const Distribution& model = fitted.model;
  const MarginCheck check = check_margins(model, data, weighting, max_cells, seed);
  if (check.margins.empty()) return;
  DataPanel panel{"margins", "Observed and fitted margins", margins_caption(check)};
  for (const MarginPair& margin : check.margins) {
    for (std::size_t cell = 0; cell < margin.fitted.size(); ++cell)
      panel.margins.push_back({margin.observed[cell], margin.fitted[cell], margin.variables.size() > 1});
  }
  const std::vector<WorstCell> worst = worst_cells(check);
  panel.table.columns = {"Cell", "Observed", "Fitted",
                         are_rows_dependent ? "z, were the rows independent" : "z"};
  for (const WorstCell& cell : std::span(worst).first(std::min<std::size_t>(worst.size(), 4))) {
    panel.table.rows.push_back({cell_title(model, cell), fmt::format("{:.3f}", cell.observed()),
                                fmt::format("{:.3f}", cell.fitted()),
                                fmt::format("{:.1f}", std::abs(cell.deviation))});
  }

  overrule_the_fit(content.checks);
  content.checks.push_back(margins_check(fitted, worst, panel.margins.size(), weighting, are_rows_dependent));
  content.panels.push_back(std::move(panel));
}

}  // namespace hopfit
