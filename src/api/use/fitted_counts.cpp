#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "api/problem.hpp"
#include "api/saved_model.hpp"
#include "estimate/whole/extended_model.hpp"
#include "estimate/whole/margin_fit.hpp"
#include "estimate/whole/submodel.hpp"
#include "fit/observed_table.hpp"
#include "fit/whole_model.hpp"
#include "hopfit/error.hpp"
#include "hopfit/tables.hpp"
#include "io/csv/csv_writer.hpp"
#include "io/dataset/header.hpp"
#include "io/file/whole_file.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

std::vector<VariableId> margin_variables(const Distribution& model, const FittedOptions& options) {
  constexpr double kMostCells = 1e7;
  const Header header(options.use.model, names_of(model.variables), {});
  std::vector<VariableId> margin =
      options.margin.empty() ? varying_variables(model.terms) : std::vector<VariableId>();
  for (const VariableId v : match_columns(header, options.margin, "--margin")) {
    if (model.terms.levels(v) > 1 && std::ranges::count(margin, v) == 0) margin.push_back(v);
  }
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

struct CellFit {
  double observed, fitted, pearson, adjusted;
};

class FittedTable {
 public:
  FittedTable(const FittedOptions& options, const Distribution& model, std::vector<VariableId> margin,
              const LoadedData& loaded, std::vector<std::string>& notes)
      : model_(model),
        margin_(std::move(margin)),
        context_(loaded.data, model.terms, {.method = Method::kExact}, Ship::kAuto) {
    const WholeProblem problem = whole_problem(context_, model.impossible);
    observed_ = observed_margin(problem.columns_of(margin_), context_.weighting);
    total_ = std::accumulate(observed_.begin(), observed_.end(), 0.0);
    if (total_ <= 0)
      throw InputError("no row has a value for every variable of the table; name fewer with --margin");

    const RunRecord run = RunRecord::read(options.use.model);
    const bool other_rows = !was_fitted_to(run, loaded, problem);
    const bool complete = context_.columns.most_missing == 0;
    const bool adjusts = complete && !other_rows && context_.weighting.squares.empty();
    at_limit_ = !other_rows && complete && !run.statistics.mle_exists && std::isfinite(run.statistics.df);
    fit_ = fit_margin(at_limit_ ? limit_of(problem) : model, margin_, cells_in(options.use.memory), adjusts);

    if (at_limit_)
      notes.emplace_back(
          "The maximum likelihood estimate does not exist, so the fitted counts are their limits, not the "
          "saved model's.");
    if (!complete) notes.emplace_back("Rows with a missing value in the table's variables are left out.");
    if (!adjusts) {
      notes.emplace_back(
          "There are no adjusted residuals: they need the rows that the model was fitted to, complete and "
          "without survey weights.");
    } else if (fit_.residual_variances.empty()) {
      notes.emplace_back("There are no adjusted residuals: the model and table are too large for them.");
    } else if (std::isnan(run.statistics.aic)) {
      notes.emplace_back(
          "The adjusted residuals assume a maximum likelihood fit to these rows, which this model may only "
          "approximate.");
    }
  }

  std::size_t size() const { return observed_.size(); }

  CellFit at(std::size_t cell) const {
    constexpr double kZeroInTheLimit = 1e-10;  // as a probability
    constexpr double kFittedExactly = 1e-7;    // 1 - leverage
    const double observed = observed_[cell];
    const double p = at_limit_ && observed == 0 && fit_.probabilities[cell] < kZeroInTheLimit
                         ? 0
                         : fit_.probabilities[cell];
    const double fitted = total_ * p;
    const double variance = fit_.residual_variances.empty() || p == 0 ? 0 : fit_.residual_variances[cell];
    return {observed, fitted, (observed - fitted) / std::sqrt(fitted),
            variance > kFittedExactly * p ? (observed - fitted) / std::sqrt(total_ * variance) : NAN};
  }

  // Calls visit(variable, level) for each of the cell's variables.
  template <class Visit>
  void describe(std::size_t cell, const Visit& visit) const {
    for_each_level_in_cell(model_.variables, margin_, cell, [&](VariableId v, const std::string& level) {
      visit(model_.variables[v].name, level);
    });
  }

 private:
  static Distribution limit_of(const WholeProblem& problem) {
    return extended_model(problem.terms, problem.zeros,
                          fit_exactly(problem, plan_exact_fit(problem)).supremum);
  }

  const Distribution& model_;
  std::vector<VariableId> margin_;
  FitContext context_;
  std::vector<double> observed_;
  double total_ = 0;
  bool at_limit_ = false;
  MarginFit fit_;
};

void write_fitted_table(const FittedTable& table, const std::filesystem::path& path) {
  CsvText header;
  table.describe(0, [&](std::string_view name, std::string_view) { header.text(name); });
  header.text("observed").text("fitted").text("pearson_residual").text("adjusted_residual").end_row();
  write_csv(
      path, header.view().substr(0, header.view().size() - 1), table.size(),
      [&](CsvText& csv, std::size_t first, std::size_t last) {
        for (std::size_t cell = first; cell < last; ++cell) {
          table.describe(cell, [&](std::string_view, std::string_view level) { csv.text(level); });
          const CellFit fit = table.at(cell);
          csv.number(fit.observed).number(fit.fitted).number(fit.pearson).number(fit.adjusted).end_row();
        }
      });
}

void summarise_residuals(const FittedTable& table, FittedSummary& summary) {
  std::size_t worst = summary.cells = table.size();
  for (std::size_t cell = 0; cell < table.size(); ++cell) {
    const CellFit fit = table.at(cell);
    if (!std::isnan(fit.pearson)) summary.pearson_chi_square += fit.pearson * fit.pearson;
    if (!(std::abs(fit.adjusted) > std::abs(summary.worst_residual))) continue;
    summary.worst_residual = fit.adjusted;
    worst = cell;
  }
  if (worst == table.size()) return;
  table.describe(worst, [&](std::string_view name, std::string_view level) {
    summary.worst_cell +=
        fmt::format("{}{} = {}", summary.worst_cell.empty() ? "" : ", ", quote(name), quote(level));
  });
}

}  // namespace

FittedSummary write_fitted_counts(const FittedOptions& options) {
  WholeFile out("fitted", options.out, options.force, {options.use.model, options.data.path});
  FittedSummary summary;
  const Distribution model = load_model(options.use.model, summary.notes);
  std::vector<VariableId> margin = margin_variables(model, options);
  const LoadedData loaded = load_data_for(options.data, model.variables);
  summary.notes.insert(summary.notes.end(), loaded.notes.begin(), loaded.notes.end());
  const FittedTable table(options, model, std::move(margin), loaded, summary.notes);
  write_fitted_table(table, out.staging());
  out.commit();
  summarise_residuals(table, summary);
  return summary;
}

}  // namespace hopfit
