#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "hopfit/options.hpp"
#include "hopfit/session.hpp"

namespace hopfit {

struct FitOptions {
  DataOptions data;
  ModelOptions model;
  EstimatorOptions estimator;
  OutputOptions output;
  Ship ship = Ship::kAuto;
};

/// One row of parameters.csv.
struct Parameter {
  std::string term, levels;
  double estimate = 0, std_error = 0;
  std::string status;
  bool is_log_odds_ratio = false;  ///< of two variables, at any levels of the others
};

/// How well the whole model fits. A figure that does not apply is NaN.
struct FitStatistics {
  bool mle_exists = true;  ///< if not, the figures are their limits
  double log_likelihood = 0, deviance = 0;
  double df = 0;       ///< without the cells that are fitted zero, or the parameters that only describe them
  double p_value = 0;  ///< of the deviance
  double aic = 0, bic = 0;
};

struct FitSummary {
  std::string method;
  double observations = 0;
  std::size_t variables = 0, parameters = 0;
  bool converged = true;
  std::optional<FitStatistics> statistics;  ///< where the full likelihood was maximised
  std::vector<std::string> notes;           ///< what the reader should know, a sentence or two each
  std::vector<Parameter> highlights;  ///< all parameters of a small model, else the clearest interactions
  double seconds = 0;
};

/// Reads the data, fits the model and writes its folder. A numerical outcome is reported, not thrown.
FitSummary fit(const FitOptions& options, Session& session);

/// Data in memory, column by column.
struct Table {
  struct Column {
    std::string name;
    std::vector<std::string> levels;  ///< the baseline first
    std::vector<int> values;          ///< for each row, a position in `levels`, or kMissing
  };
  static constexpr int kMissing = -1;

  std::vector<Column> columns;
  std::vector<double> counts{};   ///< each row's whole-number frequency, or empty
  std::vector<double> weights{};  ///< each row's survey weight, or empty
};

struct FitResult {
  FitSummary summary;
  std::vector<Parameter> parameters;  ///< all of them, in the order of parameters.csv
};

/// Fits the model to data in memory, and writes nothing.
/// Throws InputError for a table that is not well formed.
FitResult fit(const Table& table, const ModelOptions& model, const EstimatorOptions& estimator,
              Session& session);

/// What fit() would take on this machine, from the cost model and a timed sample of its batches.
struct FitForecast {
  struct Vertex {
    std::string name;
    std::size_t interior = 0, buffer = 0, parameters = 0;
    double seconds = 0;
  };

  std::string method;
  double observations = 0;
  std::size_t variables = 0, parameters = 0, shrunk = 0;
  double seconds = 0;  ///< with this session's ranks and threads
  double one_core_seconds = 0;
  double master_bytes = 0, worker_bytes = 0;
  std::size_t useful_ranks = 1;  ///< of one thread each: more would be under half used
  std::vector<Vertex> costliest;
  std::vector<std::string> notes;
};

FitForecast forecast_fit(const FitOptions& options, Session& session);

}  // namespace hopfit
