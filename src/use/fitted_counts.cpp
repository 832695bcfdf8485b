#include "use/fitted_counts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "estimate/whole/extended_model.hpp"
#include "estimate/whole/submodel.hpp"
#include "fit/observed_table.hpp"
#include "fit/whole_model.hpp"
#include "hopfit/error.hpp"
#include "parallel/crew.hpp"
#include "text/frame_rows.hpp"
#include "text/wording.hpp"
#include "use/operations.hpp"

namespace hopfit {
namespace {

std::vector<VariableId> margin_variables(const Distribution& model, std::span<const VariableId> asked) {
  constexpr double kMostCells = 1e7;
  std::vector<VariableId> margin = asked.empty() ? varying_variables(model.terms) : std::vector<VariableId>();
  std::ranges::copy_if(asked, std::back_inserter(margin),
                       [&](VariableId v) { return model.terms.levels(v) > 1; });
  if (margin.empty())
    throw InputError("the table has one cell, since none of its variables varies; name others with --margin");
  double cells = 1;
  for (const VariableId v : margin) cells *= model.terms.levels(v);
  if (cells > kMostCells)
    throw InputError(
        fmt::format("the table of {} variables has over {:.0f} cells; name a few of them with --margin",
                    margin.size(), kMostCells));
  return margin;
}

// Only a whole-model fit knows its observations in any order. A model that hopfit did not fit knows none.
bool was_fitted_to(const RunRecord& run, const LoadedData& loaded, const WholeProblem& problem) {
  if (!run.has_likelihood()) return run.fingerprints.data == loaded.fingerprint;
  return run.fingerprints.observations ==
         ObservedTable(loaded.data.variables, problem.columns, problem.weighting).fingerprint;
}

Distribution limit_of(const WholeProblem& problem) {
  return extended_model(problem.terms, problem.zeros, fit_exactly(problem, plan_exact_fit(problem)).supremum);
}

}  // namespace

FittedTable::FittedTable(const ModelContent& content, const LoadedData& loaded,
                         std::span<const VariableId> margin, double memory)
    : model_(content.model), margin_(margin_variables(model_, margin)), notes_(loaded.notes) {
  const FitContext context(loaded.data, model_.terms, {.method = Method::kExact}, Ship::kAuto);
  const WholeProblem problem = whole_problem(context, model_.impossible);
  observed_ = observed_margin(problem.columns_of(margin_), context.weighting);
  total_ = std::accumulate(observed_.begin(), observed_.end(), 0.0);
  if (total_ <= 0)
    throw InputError("no row has a value for every variable of the table; name fewer with --margin");

  const RunRecord& run = content.record;
  const bool other_rows = !was_fitted_to(run, loaded, problem);
  const bool complete = context.columns.most_missing == 0;
  const bool adjusts = complete && !other_rows && !context.weighting.needs_sandwich() && !run.has_design();
  at_limit_ = !other_rows && complete && !run.statistics.mle_exists && std::isfinite(run.statistics.df);
  fit_ = fit_margin(at_limit_ ? limit_of(problem) : model_, margin_, cells_in(memory), adjusts);

  if (at_limit_)
    notes_.emplace_back(
        "The maximum likelihood estimate does not exist, so the fitted counts are their limits, not the "
        "saved model's.");
  if (!complete) notes_.emplace_back("Rows with a missing value in the table's variables are left out.");
  if (!adjusts) {
    notes_.emplace_back(
        "There are no adjusted residuals: they need the rows that the model was fitted to, complete, "
        "independent and "
        "without survey weights.");
  } else if (fit_.residual_variances.empty()) {
    notes_.emplace_back("There are no adjusted residuals: the model and table are too large for them.");
  } else if (std::isnan(run.statistics.aic)) {
    notes_.emplace_back(
        "The adjusted residuals assume a maximum likelihood fit to these rows, which this model may only "
        "approximate.");
  }
}

CellFit FittedTable::at(std::size_t cell) const {
  constexpr double kZeroInTheLimit = 1e-10;  // as a probability
  constexpr double kFittedExactly = 1e-7;    // 1 - leverage
  const double observed = observed_[cell];
  const double p =
      at_limit_ && observed == 0 && fit_.probabilities[cell] < kZeroInTheLimit ? 0 : fit_.probabilities[cell];
  const double fitted = total_ * p;
  const double variance = fit_.residual_variances.empty() || p == 0 ? 0 : fit_.residual_variances[cell];
  return {observed, fitted, (observed - fitted) / std::sqrt(fitted),
          variance > kFittedExactly * p ? (observed - fitted) / std::sqrt(total_ * variance) : NAN};
}

FittedSummary FittedTable::summary() const {
  FittedSummary summary;
  summary.notes = notes_;
  std::size_t worst = summary.cells = size();
  for (std::size_t cell = 0; cell < size(); ++cell) {
    const CellFit fit = at(cell);
    if (!std::isnan(fit.pearson)) summary.pearson_chi_square += fit.pearson * fit.pearson;
    if (!(std::abs(fit.adjusted) > std::abs(summary.worst_residual))) continue;
    summary.worst_residual = fit.adjusted;
    worst = cell;
  }
  if (worst == size()) return summary;
  describe(worst, [&](std::string_view name, std::string_view level) {
    summary.worst_cell +=
        fmt::format("{}{} = {}", summary.worst_cell.empty() ? "" : ", ", quote(name), quote(level));
  });
  return summary;
}

FittedCounts fitted_counts(const Model& model, const Data& data, const std::vector<std::string>& margin,
                           const Computing& computing, Session& session) {
  const ActiveSession scope(session);
  const ModelContent& content = ModelContent::of(model);
  const std::vector<VariableId> asked = variables_named(content.model, margin, "--margin");
  const FittedTable table(content, load_data_for(data, model.variables()), asked, computing.memory);
  FrameRows<double, double, double, double> rows("observed", "fitted", "pearson_residual",
                                                 "adjusted_residual");
  for (std::size_t cell = 0; cell < table.size(); ++cell) {
    const CellFit fit = table.at(cell);
    rows.add(fit.observed, fit.fitted, fit.pearson, fit.adjusted);
  }
  FittedCounts counts{table.summary(), cells_of(model.variables(), table.margin())};
  std::ranges::move(rows.take().columns, std::back_inserter(counts.table.columns));
  return counts;
}

}  // namespace hopfit
