#include "fit/mending.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "estimate/equations/refine.hpp"
#include "estimate/whole/submodel.hpp"
#include "fit/part_problem.hpp"
#include "fit/routed_fit.hpp"
#include "model/resumable.hpp"
#include "model/scale.hpp"
#include "region/partition.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// In weights read by a block of chains: an eighth of the local fits' rough cost, or a few milliseconds.
double affordable_test(const FitContext& context) {
  constexpr double kReadsPerSecond = 2.5e7;
  constexpr double kLeastSeconds = 0.008;
  const std::vector<double> costs = rough_costs(context.region_rules());
  const double seconds = std::reduce(costs.begin(), costs.end()) / kRegionCostPerSecond;
  return kReadsPerSecond * std::max(kLeastSeconds, seconds / 8);
}

Equations equations_of(const FitContext& context, const Estimates& estimates) {
  return {context.terms,   context.data,    context.weighting,
          context.columns, context.options, estimates.regions};
}

// Under --refine, each component that has not been fitted whole.
std::vector<bool> variables_to_mend(const FitContext& context, const Estimates& estimates,
                                    const EquationCheck& check) {
  if (!context.options.refine) return check.fails;
  std::vector<bool> chosen(context.graph.size());
  const Ragged<VariableId> components = context.graph.components();
  const auto has_buffer = [&](VariableId v) { return estimates.regions[v].buffer > 0; };
  for (std::size_t c = 0; c < components.size(); ++c) {
    if (std::ranges::none_of(components[c], has_buffer)) continue;
    for (const VariableId v : components[c]) chosen[v] = true;
  }
  return chosen;
}

void refine_components(const FitContext& context, const std::vector<bool>& chosen, Estimates& estimates,
                       Mending& mending) {
  const PartProblem part(context, chosen);
  Estimates own = part.take(estimates);
  Equations equations = equations_of(part.context(), own);
  Refined refined = refine(equations, own.parameters, context.options.seed);
  own.parameters = std::move(refined.parameters);
  part.put(own, estimates);
  mending.refined_variables = own.regions.size();
  mending.collapsed.resize(chosen.size());
  for (VariableId v = 0; v < own.regions.size(); ++v)
    mending.collapsed[part.in_whole(v)] = refined.check.has_collapsed[v];
  refined.check.drifting = part.in_whole(refined.check.drifting);
  mending.after = std::move(refined.check);
}

std::string drift_text(const FitContext& context, const EquationCheck& check) {
  return fmt::format("{:.2f}, at {}", check.drift, quote(context.data.variables[check.drifting].name));
}

std::string remedy_note(const FitContext& context, const Mending& mending) {
  const auto some = [&](std::size_t count) {
    return count == varying_variables(context.terms).size() ? "the model was"
                                                            : counted(count, "variable") + " were";
  };
  std::string done = mending.exact_variables == 0 ? "" : some(mending.exact_variables) + " fitted exactly";
  if (mending.after)
    done +=
        (done.empty() ? "" : " and ") + some(mending.refined_variables) + " refined on the full likelihood";
  if (mending.before.holds())
    return fmt::format("The first fit passed the test of the likelihood equations, and as asked {}.", done);
  return fmt::format(
      "The first fit failed the test of the likelihood equations (z = {:.1f}; a share was off by {}), as is "
      "usual with real data, so {}.",
      mending.before.deviation, drift_text(context, mending.before), done);
}

std::string refinement_note(const FitContext& context, const EquationCheck& after) {
  if (after.collapsed) {
    return fmt::format(
        "THE FIT FAILED: after refinement a share is still off by {}, so the parameters are marked "
        "unconverged. Do not use the model's samples or marginals. These terms describe the data badly: add "
        "edges, or let `hopfit learn` choose them. --method {} gives the local estimates alone.",
        drift_text(context, after), has_scores(context.data.variables) ? "pseudo" : "two-hop");
  }
  const std::string verdict =
      after.holds() ? "The equations now hold."
                    : fmt::format("The equations still do not quite hold (z = {:.1f}; a share is off by {}).",
                                  after.deviation, drift_text(context, after));
  return verdict +
         (context.fits_whole_model()
              ? ""
              : " The standard errors are still those of the local fits, so take them as a rough guide.");
}

}  // namespace

std::optional<EquationCheck> test_equations(const FitContext& context, const Estimates& estimates) {
  const bool by_regions = !context.fits_whole_model();
  const auto has_buffer = [](const RegionOutcome& region) { return region.buffer > 0; };
  if (context.options.method == Method::kExact ||
      (by_regions && std::ranges::none_of(estimates.regions, has_buffer)))
    return std::nullopt;
  Resumable test("test", estimates.parameters, context.options.seed);
  EquationCheck check;
  if (test.restore(check)) return check;
  Equations equations = equations_of(context, estimates);
  check = check_equations(equations, estimates.parameters,
                          std::span(estimates.regions).first(by_regions ? estimates.regions.size() : 0),
                          affordable_test(context), context.options.seed);
  test.keep(check);
  return check;
}

std::optional<Mending> test_and_mend(const FitContext& context, Estimates& estimates) {
  std::optional<EquationCheck> check = test_equations(context, estimates);
  if (!check) return std::nullopt;
  std::vector<bool> left = variables_to_mend(context, estimates, *check);
  Mending mending{std::move(*check)};
  if (std::ranges::count(left, true) == 0) return mending;
  if (!context.options.refine) {
    const Routes routes =
        remedial_routes(route_problem(context, context.region_rules()), left, estimates.regions);
    fit_exact_routes(context, routes, estimates);
    for (std::size_t v = 0; v < left.size(); ++v) {
      if (routes.of[v] == Route::kRegions) continue;
      left[v] = false;
      ++mending.exact_variables;
    }
  }
  if (std::ranges::count(left, true) > 0) refine_components(context, left, estimates, mending);
  return mending;
}

void report_mending(const FitContext& context, const Mending& mending, Estimates& estimates,
                    RunRecord& record, std::vector<std::string>& notes) {
  const EquationCheck& last = mending.after ? *mending.after : mending.before;
  const bool is_exact = mending.exact_variables > 0 && !mending.after;
  record.equations = mending.has_failed() ? "failed" : last.holds() || is_exact ? "hold" : "near";
  record.drift = is_exact ? 0 : last.drift;
  record.safeguards.exact = mending.exact_variables > 0;
  if (!mending.after && !is_exact) {
    notes.emplace_back("The model passes the test of the likelihood equations, so it needs no refinement.");
    return;
  }
  notes.push_back(remedy_note(context, mending));
  if (!mending.after) return;
  notes.push_back(refinement_note(context, last));
  record.drift_before_refinement = mending.before.drift;
  record.safeguards.refinement = !context.options.refine;
  const TermSet& terms = context.terms;
  for (TermId t = 0; t < terms.size(); ++t) {
    if (mending.collapsed[terms[t][0]])
      std::fill_n(&estimates.statuses[terms.offset(t)], terms.parameter_count(t), Status::kUnconverged);
  }
}

}  // namespace hopfit
