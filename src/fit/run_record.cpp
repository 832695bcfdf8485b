#include "fit/run_record.hpp"

namespace hopfit {
namespace {

Json whole_number(double value) {
  constexpr double kExactInDoubles = 9e15;
  return std::abs(value) < kExactInDoubles ? Json(std::llround(value)) : Json(value);
}

}  // namespace

RunRecord RunRecord::from(const Json& run) {
  RunRecord record;
  const auto text = [](const Json& value) { return value.is_null() ? "" : value.string(); };
  const auto figure = [&](std::string_view key) { return run[key].is_null() ? NAN : run[key].number(); };
  record.method = text(run["method"]);
  record.dependence = text(run["dependence"]);
  record.design_df = figure("design_df");
  record.missing = text(run["missing"]);
  record.fingerprints.data = text(run["fingerprints"]["data"]);
  record.fingerprints.observations = text(run["fingerprints"]["observations"]);
  record.observations = figure("observations");
  record.statistics = {run["mle_exists"].is_null() || run["mle_exists"].boolean(),
                       figure("log_likelihood"),
                       figure("deviance"),
                       figure("df"),
                       figure("p_value"),
                       figure("aic"),
                       figure("bic")};
  record.free_parameters = figure("free_parameters");
  record.equations = text(run["equations"]);
  record.drift = figure("drift");
  record.drift_before_refinement = figure("drift_before_refinement");
  record.selection = run["selection"];
  if (run["notes"].is_null()) return record;
  for (const Json& note : run["notes"].items()) record.notes.push_back(note.string());
  return record;
}

void RunRecord::add_to(Json& run) const {
  Json hashes = Json::object({{"data", fingerprints.data}, {"model", fingerprints.model}});
  if (has_likelihood()) hashes.add("observations", fingerprints.observations);
  run.add("method", method)
      .add("missing", missing)
      .add("dependence", dependence)
      .add("fingerprints", hashes)
      .add("observations", observations);
  for (const auto& [key, value] : details.members()) run.add(key, value);
  if (!std::isnan(design_df)) run.add("design_df", design_df);
  run.add("safeguards", Json::object({{"thin_regions", safeguards.thin_regions},
                                      {"em", safeguards.em},
                                      {"exact", safeguards.exact},
                                      {"refinement", safeguards.refinement}}));
  if (has_likelihood()) {
    run.add("log_likelihood", statistics.log_likelihood).add("deviance", statistics.deviance);
    run.add("df", whole_number(statistics.df)).add("df_unadjusted", whole_number(df_unadjusted));
    run.add("p_value", statistics.p_value).add("aic", statistics.aic).add("bic", statistics.bic);
    run.add("free_parameters", whole_number(free_parameters)).add("mle_exists", statistics.mle_exists);
  }
  run.add("equations", equations.empty() ? Json() : Json(equations));
  run.add("drift", drift).add("refined", was_refined());
  if (was_refined()) run.add("drift_before_refinement", drift_before_refinement);
  if (!selection.is_null()) run.add("selection", selection);
  run.add("notes", notes);
}

Json begin_run_record(const Json& settings) {
  return Json::object({{"format", kModelFolderFormat}, {"version", HOPFIT_VERSION}, {"options", settings}});
}

}  // namespace hopfit
