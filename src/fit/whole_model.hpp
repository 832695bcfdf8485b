#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "estimate/whole/exact_fit.hpp"
#include "fit/fit_context.hpp"
#include "fit/run_record.hpp"
#include "hopfit/fit.hpp"

namespace hopfit {

/// Throws InputError for options that do not go with the method.
void check_method(const FitContext& context, bool has_zeros);

/// Loads every column. Keeps references to both arguments.
WholeProblem whole_problem(const FitContext& context, std::span<const ImpossibleCells> zeros);

/// The steps of a fit that concern the model as a whole.
class WholeModel {
 public:
  /// Keeps references to both. Throws InputError for options or rows that do not go with the method.
  WholeModel(const FitContext& context, std::span<const ImpossibleCells> zeros, WeakPrior weak_prior);

  /// For exact, bp and joint-pseudo.
  Estimates fit();
  /// Sets the forecast's time and memory for that fit, from its size alone.
  void forecast(FitForecast& forecast) const;
  /// Adds the notes and, wherever the full likelihood was maximised, its statistics.
  void report(const Estimates& estimates, RunRecord& record, FitSummary& summary);

 private:
  WholeProblem problem() const;
  Estimates fit_by_propagation();
  bool has_full_likelihood(const Estimates& estimates) const;
  void find_supremum(const Estimates& estimates);

  const FitContext& context_;
  std::span<const ImpossibleCells> zeros_;
  WeakPrior weak_prior_;
  std::vector<Word> impossible_rows_;
  std::optional<Supremum> supremum_;
  std::vector<double> em_values_;
  std::vector<std::string> notes_;
};

}  // namespace hopfit
