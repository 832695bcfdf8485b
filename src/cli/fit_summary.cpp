#include "cli/fit_summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/figures.hpp"
#include "cli/short_names.hpp"
#include "machine/memory.hpp"
#include "text/wording.hpp"

namespace hopfit::cli {
namespace {

template <class Report>
std::string size_of(const Report& report) {
  return fmt::format("{} to {} of {} by the {} method", counted(report.parameters, "parameter"),
                     counted(report.observations, "observation"), counted(report.variables, "variable"),
                     report.method);
}

bool has_odds_ratio(const Parameter& row) {
  return row.is_log_odds_ratio && row.status == "ok" && std::isfinite(row.std_error);
}

// The status, or for an `ok` log odds ratio its exponential, with Wald's interval.
std::string remark_on(const Parameter& row, double reach) {
  if (!has_odds_ratio(row)) return row.status == "ok" ? "" : "  " + row.status;
  const auto at = [&](double errors) { return digits(std::exp(row.estimate + errors * row.std_error), 4); };
  return fmt::format("  {:>10}  {} to {}", at(0), at(-reach), at(reach));
}

void print_statistics(const FitStatistics& fit) {
  fmt::print("\nLog-likelihood {}", decimals(fit.log_likelihood, 4));
  if (!std::isnan(fit.aic)) fmt::print(", AIC {}, BIC {}", decimals(fit.aic, 2), decimals(fit.bic, 2));
  if (!std::isnan(fit.deviance)) fmt::print("\nDeviance {}", decimals(fit.deviance, 4));
  if (std::isfinite(fit.df))
    fmt::print(" on {} df{}", decimals(fit.df, 0), fit.mle_exists ? "" : " (adjusted)");
  if (!std::isnan(fit.p_value)) fmt::print(", p = {}", digits(fit.p_value, 4));
  fmt::print("\n");
}

void print_parameters(std::vector<Parameter> parameters, double reach) {
  shorten_names(parameters, &Parameter::term);
  shorten_names(parameters, &Parameter::levels);
  std::size_t term_width = 4;
  std::size_t levels_width = 6;
  for (const Parameter& parameter : parameters) {
    term_width = std::max(term_width, parameter.term.size());
    levels_width = std::max(levels_width, parameter.levels.size());
  }
  fmt::print("  {:{}}  {:{}}  {:>9}  {:>9}{}\n", "term", term_width, "levels", levels_width, "estimate",
             "std_error",
             std::ranges::any_of(parameters, has_odds_ratio) ? "  odds_ratio  95% interval" : "");
  for (const Parameter& row : parameters) {
    fmt::print("  {:{}}  {:{}}  {:9.4f}  {:>9}{}\n", row.term, term_width, row.levels, levels_width,
               row.estimate, std::isnan(row.std_error) ? "NA" : fmt::format("{:.4f}", row.std_error),
               remark_on(row, reach));
  }
}

}  // namespace

std::string resources_of(const Session& session) {
  const std::string threads = counted(session.threads(), "thread");
  return session.ranks() == 1 ? threads : fmt::format("{} ranks of {}", session.ranks(), threads);
}

void print_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) fmt::print("{}- {}\n", &note == notes.data() ? "\n" : "", note);
}

void print_summary(const FitSummary& summary, const Session& session, const std::string& folder) {
  fmt::print("Fitted {}, in {} on {}.\n", size_of(summary), duration(summary.seconds), resources_of(session));
  if (!summary.highlights.empty()) {
    fmt::print("\n{}", summary.highlights.size() < summary.parameters ? "The clearest interactions:\n" : "");
    print_parameters(summary.highlights, summary.interval_reach());
  }
  if (summary.statistics) print_statistics(*summary.statistics);
  print_notes(summary.notes);
  fmt::print("\nThe model is in {}\n", folder);
}

void print_forecast(const FitForecast& forecast, const Session& session) {
  fmt::print("Dry run: would fit {}.\n\n", size_of(forecast));
  fmt::print("  time            {} on {}; {} on one core\n", duration(forecast.seconds),
             resources_of(session), duration(forecast.one_core_seconds));
  fmt::print("  memory          {} on the master; {} on each other rank\n",
             format_bytes(forecast.master_bytes), format_bytes(forecast.worker_bytes));
  fmt::print("  useful ranks    up to {}, of one thread each\n", forecast.useful_ranks);
  if (!forecast.costliest.empty())
    fmt::print("  shrunk regions  {}\n\nThe costliest vertices:\n", forecast.shrunk);
  for (const FitForecast::Vertex& vertex : forecast.costliest) {
    fmt::print("  {}: {:.2g} s; interior {}, buffer {}, {}\n", quote(vertex.name), vertex.seconds,
               vertex.interior, vertex.buffer, counted(vertex.parameters, "parameter"));
  }
  print_notes(forecast.notes);
}

}  // namespace hopfit::cli
