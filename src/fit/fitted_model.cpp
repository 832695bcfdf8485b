#include "fit/fitted_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <queue>

#include "fit/block_leverage.hpp"
#include "fit/coefficient_table.hpp"
#include "fit/dependence_notes.hpp"
#include "fit/fit_notes.hpp"
#include "fit/mending.hpp"
#include "fit/routed_fit.hpp"
#include "fit/scored_model.hpp"
#include "model/scale.hpp"
#include "text/escape.hpp"
#include "text/fingerprint.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// Every parameter of a small model. Of a larger one, the interactions furthest from zero in standard errors.
std::vector<Parameter> highlights_of(const Distribution& model) {
  const bool all = model.parameters.size() <= kWhollyShownParameters;
  std::priority_queue<std::tuple<double, std::size_t, TermId>> kept;  // the first to be dropped is on top
  for (TermId t = 0; t < model.terms.size(); ++t) {
    for (std::size_t j = model.terms.offset(t); j < model.terms.offset(t + 1); ++j) {
      const double key = all ? 0 : -std::abs(model.parameters[j] / model.std_errors[j]);
      const bool eligible =
          model.terms[t].size() > 1 && model.statuses[j] == Status::kOk && std::isfinite(key);
      if (all || (eligible && (kept.size() < kClearestParameters || key < std::get<0>(kept.top()))))
        kept.emplace(key, j, t);
      if (!all && kept.size() > kClearestParameters) kept.pop();
    }
  }
  std::vector<Parameter> highlights(kept.size());
  for (; !kept.empty(); kept.pop())
    highlights[kept.size() - 1] = describe_parameter(model, std::get<2>(kept.top()), std::get<1>(kept.top()));
  return highlights;
}

// The default may come to exact fits alone, by way of regions.
std::string method_of(const FitContext& context, const Estimates& estimates, bool has_exact_parts) {
  const bool is_exact = has_exact_parts && std::ranges::all_of(estimates.regions, [](const RegionOutcome& r) {
                          return r.buffer == 0;
                        });
  return is_exact ? "exact" : context.method_name();
}

}  // namespace

void fill_record(const Problem& problem, const FitContext& context, const Estimates& estimates,
                 RunRecord& record) {
  const auto regions = [&](const auto& chosen) { return std::ranges::count_if(estimates.regions, chosen); };
  Json statuses = Json::object();
  for (std::size_t s = 0; s < std::size(kStatusNames); ++s) {
    statuses.add(std::string(kStatusNames[s]),
                 std::ranges::count(estimates.statuses, static_cast<Status>(s)));
  }
  record.missing = context.columns.most_missing == 0 ? "none" : context.uses_em ? "em" : "available";
  record.fingerprints.data = problem.data_fingerprint;
  record.fingerprints.model = problem.model_fingerprint;
  record.observations = context.weighting.observations;
  record.safeguards.thin_regions = regions([](const RegionOutcome& r) { return r.prior == PriorUse::kThin; });
  record.safeguards.em = context.uses_em && context.options.missing == Missing::kAuto;
  record.details.add("rows", context.data.rows).add("variables", context.terms.variable_count());
  record.details.add("terms", context.terms.size()).add("parameters", context.terms.parameter_count());
  record.details.add("statuses", statuses);
  record.details.add("shrunk_regions", regions([](const RegionOutcome& r) { return r.shrunk; }));
}

Parameter describe_parameter(const Distribution& model, TermId term, std::size_t parameter) {
  Parameter described{escaped_term(model.variables, model.terms[term]), "", model.parameters[parameter],
                      model.std_errors[parameter],
                      std::string(kStatusNames[static_cast<int>(model.statuses[parameter])])};
  described.is_log_odds_ratio = model.terms[term].size() == 2 && model.terms.is_generator(term);
  std::vector<Level> levels(model.terms[term].size());
  model.terms.parameter_levels(term, parameter - model.terms.offset(term), levels);
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const Variable& variable = model.variables[model.terms[term][i]];
    append_escaped(described.levels += i == 0 ? "" : ":", variable.levels[levels[i]]);
  }
  return described;
}

void summarise_estimates(const Distribution& model, FitSummary& summary) {
  summary.variables = model.variables.size();
  summary.parameters = model.parameters.size();
  if (model.statuses.empty() || model.std_errors.empty()) return;
  summary.highlights = highlights_of(model);
  const auto unconverged = std::ranges::count(model.statuses, Status::kUnconverged);
  const auto unbounded = std::ranges::count(model.statuses, Status::kBoundary);
  summary.converged = unconverged == 0;
  if (unconverged > 0) {
    summary.warnings.push_back(
        fmt::format("The fit did not converge, for {}. Do not use the model; its notes say what to try.",
                    counted(unconverged, "parameter")));
  }
  if (unbounded > 0) {
    summary.warnings.push_back(
        fmt::format("The data give no finite estimate of {} (status boundary), so a prior decides. Merge "
                    "rare levels, or drop the terms.",
                    counted(unbounded, "parameter")));
  }
}

std::map<std::string, std::string> identity_of(const EstimatorOptions& options, const Dataset& data,
                                               const std::string& fingerprint) {
  const auto code = [](auto choice) { return std::to_string(static_cast<int>(choice)); };
  std::map<std::string, std::string> identity{{"--method", code(options.method) + "/" + code(options.hops)},
                                              {"--solver", code(options.solver)},
                                              {"--merge", code(options.merge)},
                                              {"--missing", code(options.missing)},
                                              {"--ridge", fmt::format("{}", options.ridge)},
                                              {"--main-ridge", fmt::format("{}", options.main_ridge)},
                                              {"--budget", fmt::format("{}", options.budget)},
                                              {"--refine", code(options.refine)},
                                              {"--seed", std::to_string(options.seed)}};
  if (options.tolerance > 0) identity["--tolerance"] = fmt::format("{}", options.tolerance);
  if (options.max_iterations > 0) identity["--max-iterations"] = std::to_string(options.max_iterations);
  identity["the data"] = fingerprint;
  if (const RowWeights& weights = data.weights; !weights.clusters.empty() || !weights.strata.empty()) {
    const Bytes bytes = to_bytes(weights.clusters, weights.strata, weights.order);
    identity["--cluster, --strata or --dependence"] = hex_digits(hash_bytes(bytes.data(), bytes.size()));
  }
  return identity;
}

FittedModel estimate_model(Problem problem, const EstimatorOptions& options, Ship ship, Session& session,
                           bool is_always_tested) {
  const FitContext asked(problem.data, problem.terms, options, ship);
  if (has_scores(problem.data.variables)) return estimate_scored_model(problem, asked, is_always_tested);
  RoutedFit first(asked, problem.impossible);
  const FitContext& context = first.context();
  Estimates estimates = first.fit(session);
  const bool is_tested = is_always_tested || options.method == Method::kAuto || options.refine;
  const std::optional<Mending> mending = is_tested ? test_and_mend(context, estimates) : std::nullopt;

  FittedModel fitted;
  FitSummary& summary = fitted.summary;
  const std::size_t exact_parts = first.exact_beside_regions();
  summary.method = fitted.record.method = method_of(
      context, estimates, exact_parts > 0 || (mending && mending->exact_variables > 0 && !mending->after));
  summary.observations = context.weighting.observations;
  summary.notes = std::move(problem.notes);
  if (exact_parts > 0 && summary.method != "exact")
    summary.notes.push_back(fmt::format("The components of {} variables were fitted exactly.", exact_parts));
  note_outcomes(context, estimates, summary.notes);
  if (mending) report_mending(context, *mending, estimates, fitted.record, summary.notes);
  if (options.refine) note_unrefined(context, mending ? mending->refined_variables : 0, summary.notes);
  fill_record(problem, context, estimates, fitted.record);
  const bool is_serial = problem.data.weights.order == RowOrder::kSerial;
  const double widening = is_serial ? allow_for_leverage(context.terms, context.weighting, estimates) : 1;
  report_dependence(problem.data, estimates.regions, fitted.record, summary, widening);
  first.whole().report(estimates, fitted.record, summary);

  fitted.regions = std::move(estimates.regions);
  fitted.model.variables = std::move(problem.data.variables);
  fitted.model.terms = std::move(problem.terms);
  fitted.model.impossible = std::move(problem.impossible);
  fitted.model.parameters = std::move(estimates.parameters);
  fitted.model.std_errors = std::move(estimates.std_errors);
  fitted.model.statuses = std::move(estimates.statuses);
  summarise_estimates(fitted.model, summary);
  return fitted;
}

}  // namespace hopfit
