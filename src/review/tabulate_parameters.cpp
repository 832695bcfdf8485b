#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "model/limits.hpp"
#include "review/listing.hpp"
#include "review/sections.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kListedParameters = 3000;

struct ListedParameter {
  double rank;  // the highest are kept
  std::size_t index;
  TermId term;

  bool operator<(const ListedParameter& other) const {
    return rank != other.rank ? rank > other.rank : index < other.index;
  }
};

Status status_of(const Distribution& model, std::size_t j) {
  return model.statuses.empty() ? Status::kOk : model.statuses[j];
}
// Those that are not ok, up to a third of the list, and then those furthest from zero.
std::vector<ListedParameter> choose_parameters(const Distribution& model) {
  const bool all = model.parameters.size() <= kListedParameters;
  std::vector<ListedParameter> heap;
  std::size_t flagged = 0;
  for (TermId t = 0; t < model.terms.size(); ++t) {
    for (std::size_t j = model.terms.offset(t); j < model.terms.offset(t + 1); ++j) {
      const double error = std_error_of(model, j);
      const bool first = status_of(model, j) >= Status::kBoundary && flagged++ < kListedParameters / 3;
      const double rank = first ? HUGE_VAL : std::abs(model.parameters[j]) / (error > 0 ? error : 1);
      if (heap.size() == kListedParameters && rank <= heap.front().rank) continue;
      heap.push_back({all ? 0 : rank, j, t});
      std::push_heap(heap.begin(), heap.end());
      if (heap.size() <= kListedParameters) continue;
      std::pop_heap(heap.begin(), heap.end());
      heap.pop_back();
    }
  }
  std::sort_heap(heap.begin(), heap.end());
  return heap;
}

// Three decimals, and more where those would hide the standard error.
int decimals_for(double error) {
  return error > 0 ? std::clamp(1 - static_cast<int>(std::floor(std::log10(error))), 3, 9) : 3;
}

ResultTable::Row parameter_row(const Distribution& model, const ListedParameter& parameter,
                               double errors_each_way) {
  const auto term = model.terms[parameter.term];
  std::array<Level, kMaxTermSize> levels{};
  model.terms.parameter_levels(parameter.term, parameter.index - model.terms.offset(parameter.term), levels);
  const double estimate = model.parameters[parameter.index];
  const double error = std_error_of(model, parameter.index);
  const double reach = error > 0 ? errors_each_way * error : 0;
  const Status status = status_of(model, parameter.index);
  const auto number = [&](double value) { return fmt::format("{:.{}f}", value, decimals_for(error)); };
  const bool is_log_odds_ratio = term.size() == 2 && model.terms.is_generator(parameter.term);
  return {{term.begin(), term.end()},
          {levels_title(model, term, levels), number(estimate), error > 0 ? number(error) : "–",
           error > 0 ? number(estimate - reach) + " to " + number(estimate + reach) : "–",
           is_log_odds_ratio ? odds_ratio_text(estimate) : "–",
           std::string(model.statuses.empty() ? "–" : kStatusNames[static_cast<std::size_t>(status)])},
          {estimate, estimate - reach, estimate + reach},
          status != Status::kOk};
}

}  // namespace

void tabulate_parameters(const ModelContent& fitted, ReportContent& content) {
  const Distribution& model = fitted.model;
  const double reach = fitted.summary.interval_reach();
  using enum ResultTable::Kind;
  ResultTable table{"parameters", "Parameters",
                    "Each is measured from its variables' first levels: for a pair, it is a log odds ratio "
                    "given the other variables."};
  table.columns = {{"Term", kText},         {"Levels", kText},         {"Estimate", kSize},
                   {"Std. error", kNumber}, {"95% interval", kNumber}, {"", kBar},
                   {"Odds ratio", kRatio},  {"Status", kText}};
  for (const ListedParameter& parameter : choose_parameters(model))
    table.rows.push_back(parameter_row(model, parameter, reach));
  table.caption += listing_note(table.rows.size(), model.parameters.size(),
                                "those that need attention, then those furthest from zero");
  content.tables.push_back(std::move(table));
}

}  // namespace hopfit
