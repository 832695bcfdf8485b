#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "data/serial_correlation.hpp"
#include "inference/sampling/mixing.hpp"
#include "review/sections.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

constexpr const char* kRowOrder = "Row order";
constexpr double kSlightCorrelation = 0.05;

// A correlation r between neighbouring rows adds about r to a standard error, so a tiny one does no harm.
bool is_notable(double correlation, double noise, std::size_t tests) {
  return std::abs(correlation) > std::max(0.02, (largest_chance_deviation(tests) + 0.5) * noise);
}

ReportCheck row_order_check(const Dataset& data, const SerialCorrelation& found) {
  const auto largest =
      std::ranges::max_element(found.by_lag, {}, [](double value) { return std::abs(value); });
  const bool pooled = is_notable(*largest, found.noise, found.by_lag.size());
  const bool single = is_notable(found.strongest_correlation, found.strongest_noise, 20 * found.variables);
  if (!pooled && !single)
    return {ReportCheck::Verdict::kFine, kRowOrder, "No correlation between rows that would matter."};
  std::string text;
  if (pooled)
    text += fmt::format("The mean correlation is {:.2f} at a distance of {}. ", *largest,
                        counted(largest - found.by_lag.begin() + 1, "row"));
  if (single) {
    text += fmt::format("{} has a correlation of {:.2f} with the row before. ",
                        quote(data.variables[found.strongest].name), found.strongest_correlation);
  }
  if (std::max(std::abs(*largest), single ? std::abs(found.strongest_correlation) : 0) < kSlightCorrelation)
    return {ReportCheck::Verdict::kAside, kRowOrder, text + "That would widen the intervals only a little."};
  return {ReportCheck::Verdict::kAttention, kRowOrder,
          text + "If the file was merely sorted, that does no harm.", kForIntervals,
          "If the rows are a time series, fit with --dependence serial; if they come in clusters, with "
          "--cluster."};
}

}  // namespace

void review_row_order(const Dataset& data, bool was_allowed_for, std::uint64_t seed, ReportContent& content) {
  const auto leave_unchecked = [&](const char* why) {
    content.checks.push_back({ReportCheck::Verdict::kUnchecked, kRowOrder, why});
  };
  if (!data.weights.counts.empty()) return leave_unchecked("A table of counts has none to check.");
  const SerialCorrelation found = measure_serial_correlation(data, seed);
  if (found.by_lag.empty()) return leave_unchecked("There are too few different rows to check it.");
  const ReportCheck allowed{ReportCheck::Verdict::kFine, kRowOrder,
                            "The standard errors allow for dependent rows."};
  content.checks.push_back(was_allowed_for ? allowed : row_order_check(data, found));
  content.panels.push_back(
      {.id = "rows",
       .title = "Correlation between rows",
       .caption = fmt::format(
           "Ordinary errors assume that rows are independent. Each bar is the mean over {} of the agreement "
           "beyond chance, in {}{}. Shuffled rows stay in the band 95% of the time.",
           counted(found.variables, "variable"), found.rows < data.rows ? "the first " : "",
           counted(found.rows, "row")),
       .correlations = found.by_lag,
       .chance_correlation = 1.96 * found.noise});
}

}  // namespace hopfit
