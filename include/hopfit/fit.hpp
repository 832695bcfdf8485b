#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "hopfit/data.hpp"
#include "hopfit/model.hpp"
#include "hopfit/options.hpp"
#include "hopfit/session.hpp"
#include "hopfit/terms.hpp"

namespace hopfit {

/// Fits the terms to the data. A numerical outcome is reported in the model's summary, not thrown.
Model fit(const Data& data, const Terms& terms, const EstimatorOptions& estimator, Session& session);

struct FitOptions {
  DataOptions data;
  ModelOptions model;
  EstimatorOptions estimator;
  OutputOptions output;
  Ship ship = Ship::kAuto;
};

/// Reads the data, fits the model and writes its folder.
FitSummary fit(const FitOptions& options, Session& session);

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

FitForecast forecast_fit(const Data& data, const Terms& terms, const EstimatorOptions& estimator,
                         Session& session);
FitForecast forecast_fit(const FitOptions& options, Session& session);

}  // namespace hopfit
