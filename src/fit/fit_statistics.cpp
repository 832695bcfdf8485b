#include "fit/fit_statistics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "estimate/whole/extended_model.hpp"
#include "estimate/whole/term_table.hpp"
#include "fit/observed_table.hpp"
#include "structure/evidence.hpp"

namespace hopfit {
namespace {

// What keeps twice a difference of log-likelihoods from being chi-square, if anything does.
const char* obstacle_to_tests(const WholeProblem& problem) {
  if (problem.options.ridge > 0) return "Under --ridge";
  if (problem.data.weights.order == RowOrder::kSerial) return "With serial dependence";
  if (!problem.weighting.design.empty()) return "With clusters or strata";
  return problem.weighting.squares.empty() ? nullptr : "With survey weights";
}

class StatisticsReport {
 public:
  StatisticsReport(const WholeProblem& problem, const Supremum& supremum,
                   std::span<const Word> impossible_rows)
      : problem_(problem),
        supremum_(supremum),
        table_(problem.data.variables, problem.columns, problem.weighting, impossible_rows),
        complete_(problem.summary.most_missing == 0),
        possible_cells_(count_possible_cells(problem.terms, problem.zeros)),
        fitted_cells_(complete_ && problem.options.ridge == 0
                          ? count_fitted_cells(problem.terms, problem.zeros, supremum)
                          : NAN) {}

  FitStatistics statistics() const {
    FitStatistics result{supremum_.is_attained,
                         supremum_.log_likelihood,
                         NAN,
                         fitted_cells_ - 1 - supremum_.rank,
                         NAN,
                         NAN,
                         NAN};
    if (complete_)
      result.deviance = std::max(2 * (saturated_log_likelihood(table_.counts) - result.log_likelihood), 0.0);
    if (obstacle_to_tests(problem_) != nullptr) return result;
    if (!is_sparse()) result.p_value = chi_square_p_value(result.deviance, result.df);
    result.aic = 2 * (supremum_.free_parameters - result.log_likelihood);
    result.bic =
        supremum_.free_parameters * std::log(problem_.weighting.observations) - 2 * result.log_likelihood;
    return result;
  }

  void write(const FitStatistics& statistics, RunRecord& record) const {
    record.statistics = statistics;
    record.free_parameters = supremum_.free_parameters;
    if (complete_) record.df_unadjusted = unadjusted_df();
    record.fingerprints.observations = table_.fingerprint;
  }

  void add_notes(std::vector<std::string>& notes) const {
    if (const char* obstacle = obstacle_to_tests(problem_)) {
      notes.push_back(
          fmt::format("{} the deviance is not chi-square, so there is no p-value, AIC or BIC.", obstacle));
    } else if (complete_ && is_sparse() && unadjusted_df() > 0) {
      notes.emplace_back(
          "With fewer observations than cells the deviance is far from chi-square, so it has no p-value. "
          "`hopfit compare` still tests one model against another.");
    }
    if (!supremum_.is_attained && problem_.options.ridge == 0) notes.push_back(limit_note());
    if (complete_ && !problem_.data.weights.counts.empty() &&
        possible_cells_ > static_cast<double>(table_.listed) && possible_cells_ < 1e12) {
      notes.push_back(
          fmt::format("The table omits {:.0f} of its {:.0f} possible cells, which count as sampling zeros. "
                      "Declare any that cannot occur with --structural-zeros and --method exact.",
                      possible_cells_ - static_cast<double>(table_.listed), possible_cells_));
    }
  }

 private:
  double unadjusted_df() const { return possible_cells_ - 1 - supremum_.free_parameters; }
  bool is_sparse() const {
    return problem_.weighting.observations < (std::isnan(fitted_cells_) ? possible_cells_ : fitted_cells_);
  }

  std::string limit_note() const {
    if (supremum_.is_in_doubt || std::isnan(supremum_.log_likelihood)) {
      return "No maximum or limit of the likelihood was established, so it is not known which parameters the "
             "data determine.";
    }
    std::string note =
        "The maximum likelihood estimate does not exist. The log-likelihood and deviance are their limits, "
        "which the saved model falls a little short of.";
    if (fitted_cells_ < 1e12 && std::isfinite(supremum_.rank)) {
      note += fmt::format(
          " In the limit {:.0f} cells are fitted zero and {:.0f} parameters can be estimated, so the df are "
          "adjusted from {:.0f}.",
          possible_cells_ - fitted_cells_, supremum_.rank, unadjusted_df());
    }
    return note;
  }

  const WholeProblem& problem_;
  const Supremum& supremum_;
  ObservedTable table_;
  bool complete_;
  double possible_cells_, fitted_cells_;
};

}  // namespace

double chi_square_p_value(double statistic, double df) {
  return df >= 1 && std::isfinite(statistic) ? std::exp(-evidence_of(statistic, df)) : NAN;
}

void report_statistics(const WholeProblem& problem, const Supremum& supremum,
                       std::span<const Word> impossible_rows, RunRecord& record, FitSummary& summary) {
  const StatisticsReport report(problem, supremum, impossible_rows);
  summary.statistics = report.statistics();
  report.write(*summary.statistics, record);
  report.add_notes(summary.notes);
}

}  // namespace hopfit
