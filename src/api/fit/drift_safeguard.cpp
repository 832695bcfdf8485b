#include "api/fit/drift_safeguard.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "estimate/drift.hpp"
#include "estimate/refine.hpp"
#include "io/wording.hpp"

namespace hopfit {
namespace {

// Regions without buffers give the full likelihood's maximum, whose margins are the data's.
bool is_merged_from_parts(const Estimates& estimates) {
  return std::ranges::any_of(estimates.regions,
                             [](const RegionOutcome& region) { return region.buffer > 0; });
}

// Whatever made the regions need a prior holds for the whole model too.
RefineOptions refine_options(const FitContext& context, const Estimates& estimates) {
  return {estimates.used_prior(), context.options.ridge, context.options.seed, context.options.main_ridge};
}

std::string refinement_note(const FitContext& context, const Drift& before, const Drift& after) {
  const auto at = [&](const Drift& drift) {
    return fmt::format("{:.2f}, at {}", drift.largest, quote(context.data.variables[drift.variable].name));
  };
  return fmt::format(
      "{}he merged model's margins drifted from the data's by {}, {} it was refined on the full likelihood. "
      "The drift is now {}{}. The standard errors are still those of the local fits, so take them as a rough "
      "guide.",
      context.options.refine ? "T" : "Safeguard: t", at(before), context.options.refine ? "and" : "so",
      at(after),
      after.collapsed ? ", so do not trust its samples or marginals; try more edges, --hops 3 or --ridge"
                      : "");
}

}  // namespace

bool checks_drift(const EstimatorOptions& options) {
  return options.method == Method::kAuto || options.refine;
}

void guard_against_drift(const FitContext& context, Estimates& estimates, RunRecord& record,
                         std::vector<std::string>& notes) {
  const EstimatorOptions& options = context.options;
  const auto measure = [&] {
    return measure_drift(context.terms, estimates.parameters, context.data, context.weighting, options.seed);
  };
  const bool checked = checks_drift(options) && (options.refine || is_merged_from_parts(estimates));
  const Drift before = checked ? measure() : Drift();
  Drift after = before;
  const bool refined = options.refine || before.collapsed;
  if (refined) {
    estimates.parameters = refine(context.terms, estimates.parameters, context.data, context.weighting,
                                  context.columns.frequencies, refine_options(context, estimates));
    after = measure();
    notes.push_back(refinement_note(context, before, after));
  } else if (checked) {
    notes.push_back(
        fmt::format("The model's margins drift from the data's by at most {:.2f}, which needs no refinement.",
                    before.largest));
  }
  if (checked) record.drift = after.largest;
  if (refined) record.drift_before_refinement = before.largest;
  record.safeguards.refinement = refined && !options.refine;
}

}  // namespace hopfit
