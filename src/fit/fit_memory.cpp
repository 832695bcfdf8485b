#include "fit/fit_memory.hpp"

#include <fmt/core.h>

#include "hopfit/error.hpp"
#include "machine/memory.hpp"
#include "region/region_survey.hpp"
#include "text/wording.hpp"

namespace hopfit {

double merging_memory(const FitContext& context) {
  const auto parameters = static_cast<double>(context.terms.parameter_count());
  const auto variables = static_cast<double>(context.terms.variable_count());
  double bytes = 17 * parameters + 9 * static_cast<double>(context.terms.size()) + 40 * variables;
  if (!context.uses_em) return bytes;
  for (const std::uint32_t levels : context.terms.levels()) {  // the observed columns and their completion
    bytes +=
        2.0 * static_cast<double>((plane_count(levels) + 1) * plane_words(context.data.rows) * sizeof(Word));
  }
  return bytes + 118 * parameters;
}

void check_fit_memory(const FitContext& context, int threads) {
  const double available = memory_available();
  const double merging = merging_memory(context);
  if (merging > available) {
    throw InputError(fmt::format(
        "holding the {} parameters{} takes {} more memory, and only {} is available; ask for more memory, "
        "merge rare levels or use smaller terms",
        context.terms.parameter_count(), context.uses_em ? " and the completed data" : "",
        format_bytes(merging), format_bytes(available)));
  }
  const RegionRules rules = context.region_rules();
  if (merging + threads * region_memory_bound(rules) <= available) return;
  const RegionSurvey survey = survey_regions(rules);
  if (merging + survey.memory <= available) return;
  throw InputError(
      fmt::format("the region of {} takes {} of memory, and only {} is available; ask for more memory, or {}",
                  quote(context.data.variables[survey.largest].name), format_bytes(survey.memory),
                  format_bytes(available - merging),
                  RegionChooser(rules).choose(survey.largest).interior.size() > 1
                      ? "make the regions smaller with a lower --budget or --method pseudo"
                      : "give it fewer neighbours or levels"));
}

}  // namespace hopfit
