#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include <span>
#include "hopfit/options.hpp"
#include "hopfit/use.hpp"

// The analysis of a contingency table after the fit. These throw the errors of hopfit/error.hpp.
namespace hopfit {

/// One model's line in an analysis of deviance. A figure that does not apply is NaN.
struct ComparedModel {
  std::string path;
  double parameters = 0, log_likelihood = 0, deviance = 0, df = 0, aic = 0, bic = 0;
  // Against the model before it. The changes are positive when this one is the larger.
  bool nested = false;
  double deviance_change = NAN, df_change = NAN, p_value = NAN;
};

struct Comparison {
  std::vector<ComparedModel> models;
  std::vector<std::string> notes;
};

/// The models must be fits of the full likelihood to the same observations of the same variables. Messages
/// call them by their `names`.
Comparison compare(std::span<const Model> models, std::span<const std::string> names);
Comparison compare(const std::vector<std::string>& folders);

struct FittedOptions {
  UseOptions use;
  DataOptions data;
  std::vector<std::string> margin;  ///< names, ranges and globs; empty for the whole table
  std::string out;
  bool force = false;
};

struct FittedSummary {
  std::size_t cells = 0;
  double pearson_chi_square = 0;
  std::string worst_cell;  ///< the one with the largest adjusted residual; empty if there is none
  double worst_residual = 0;
  std::vector<std::string> notes;
};

struct FittedCounts : FittedSummary {
  /// A column for each variable, the last fastest, and then "observed", "fitted", "pearson_residual" and
  /// "adjusted_residual".
  Frame table;
};

/// Each cell's observed and fitted counts. `margin` names variables, or is empty for the whole table.
FittedCounts fitted_counts(const Model& model, const Data& data, const std::vector<std::string>& margin,
                           const Computing& computing, Session& session);
FittedSummary write_fitted_counts(const FittedOptions& options);

/// The estimates' covariance matrix, row by row, for a maximum likelihood fit to complete rows without survey
/// weights. Throws InputError for any other fit, whose standard errors are all that is known.
std::vector<double> covariance(const Model& model, Session& session);

}  // namespace hopfit
