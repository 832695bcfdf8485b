#include <algorithm>
#include <array>
#include <cmath>

#include "io/report/parts.hpp"
#include "model/limits.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kListedParameters = 3000;
constexpr double kNormal95 = 1.959963984540054;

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
double std_error_of(const Distribution& model, std::size_t j) {
  return model.std_errors.empty() ? NAN : model.std_errors[j];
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

// The half-width of the scale that the intervals are drawn on. The few that pass it run off its end.
double interval_scale(const Distribution& model, std::span<const ListedParameter> listed) {
  std::vector<double> reaches{1e-3};
  for (const ListedParameter& parameter : listed) {
    const double error = std_error_of(model, parameter.index);
    reaches.push_back(std::abs(model.parameters[parameter.index]) + (error > 0 ? kNormal95 * error : 0));
  }
  std::ranges::sort(reaches);
  return reaches[reaches.size() * 99 / 100];
}

// Three decimals, and more where those would hide the standard error.
int decimals_for(double error) {
  return error > 0 ? std::clamp(1 - static_cast<int>(std::floor(std::log10(error))), 3, 9) : 3;
}

void add_parameter_row(Html& html, const Distribution& model, const ListedParameter& parameter,
                       double scale) {
  const auto term = model.terms[parameter.term];
  std::array<Level, kMaxTermSize> levels{};
  model.terms.parameter_levels(parameter.term, parameter.index - model.terms.offset(parameter.term), levels);
  const double estimate = model.parameters[parameter.index];
  const double error = std_error_of(model, parameter.index);
  const double reach = error > 0 ? kNormal95 * error : 0;
  const Status status = status_of(model, parameter.index);
  const int decimals = decimals_for(error);
  html.add("<tr{}><td>{}<td>{}<td>{:.{}f}", status == Status::kOk ? "" : " class=flagged",
           term_title(model, term), levels_title(model, term, levels), estimate, decimals);
  if (error > 0) {
    html.add("<td>{0:.{3}f}<td>{1:.{3}f} to {2:.{3}f}", error, estimate - reach, estimate + reach, decimals);
  } else {
    html.add("<td>–<td>–");
  }
  const auto place = [&](double value) { return std::clamp(50 + 50 * value / scale, 0.0, 100.0); };
  html.add("<td><u style='left:{:.1f}%;right:{:.1f}%'></u><td>{}</tr>\n", place(estimate - reach),
           100 - place(estimate + reach),
           model.statuses.empty() ? "–" : kStatusNames[static_cast<std::size_t>(status)]);
}

}  // namespace

Html parameter_table(const Distribution& model) {
  const std::vector<ListedParameter> listed = choose_parameters(model);
  const double scale = interval_scale(model, listed);
  Html html;
  html.add(
      "<p class='caption'>Each is measured from its variables' first levels: for a pair, it is a log odds "
      "ratio given the other variables. ");
  if (listed.size() < model.parameters.size()) {
    html.add(
        "<b>Only {} of the {} are listed and searched:</b> those that need attention, then those furthest "
        "from zero{}. The model's own files have them all.",
        grouped_digits(listed.size()), grouped_digits(model.parameters.size()),
        model.std_errors.empty() ? "" : " in standard errors");
  }
  html.add(
      "</p><p><input id='search' type='search' aria-label='Search the parameters' "
      "placeholder='Search by variable, level or status'> <output id='matches'></output></p>"
      "<div class='scroll'><table><thead><tr><th>Term<th>Levels<th>Estimate<th>Std. error<th>95% interval"
      "<th><span>{:.2g}</span><span>0</span><span>{:.2g}</span><th>Status</tr></thead><tbody>\n",
      -scale, scale);
  for (const ListedParameter& parameter : listed) add_parameter_row(html, model, parameter, scale);
  return html.add("</tbody></table></div>");
}

}  // namespace hopfit
