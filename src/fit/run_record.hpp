#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "hopfit/model.hpp"
#include "text/json.hpp"

namespace hopfit {

/// What run.json says of a fit's inputs and outcome. A fact that is not known is empty, null or NaN.
struct RunRecord {
  /// All is unknown for a model that hopfit did not fit. Throws InputError.
  static RunRecord from(const Json& run);
  void add_to(Json& run) const;

  /// Whether the full likelihood was maximised.
  bool has_likelihood() const { return !fingerprints.observations.empty(); }
  /// Whether clusters, strata or serial dependence were allowed for.
  bool has_design() const {
    return !dependence.empty() && dependence != "independent" && dependence != "sorted";
  }
  bool was_refined() const { return !std::isnan(drift_before_refinement); }

  std::string method;
  std::string missing;     ///< "none", "available" or "em"
  std::string dependence;  ///< as dependence_name() gives it
  double design_df = NAN;  ///< clusters, or blocks of a series, less strata
  struct {
    std::string data, model;
    std::string observations;  ///< the same for the same rows in any order
  } fingerprints;
  double observations = NAN;
  struct {
    std::size_t thin_regions = 0;
    bool em = false, exact = false, refinement = false;
  } safeguards;
  FitStatistics statistics{true, NAN, NAN, NAN, NAN, NAN, NAN};
  double free_parameters = NAN, df_unadjusted = NAN;
  std::string equations;  ///< "hold", "near" or "failed", if they were tested
  double drift = NAN, drift_before_refinement = NAN;
  Json selection;                 ///< from learn
  Json details = Json::object();  ///< more members, which are for people and are not read back
  std::vector<std::string> notes;
};

/// The head of any model folder's run.json: its format, the version and the options.
Json begin_run_record(const Json& settings);

}  // namespace hopfit
