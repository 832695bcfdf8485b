#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "hopfit/fit.hpp"

namespace hopfit {

/// A term's evidence is the mean, the least or the greatest of that at its variables.
enum class Combine : std::uint8_t { kMean, kAnd, kOr };

/// How the terms are chosen.
struct SelectionOptions {
  double lfdr = 0.4;  ///< the chance that the weakest edge kept is false
  Combine combine = Combine::kMean;
  std::optional<unsigned> max_degree;
  std::string require, forbid;  ///< graph files
  bool three_way = false;
  std::string validation;          ///< held-out data, whose score then chooses the sparsity and the ridge
  unsigned bootstrap = 0;          ///< half-samples
  std::string structural_zeros{};  ///< CSV file of impossible cells; the fit is then exact
};

/// What SelectionOptions names as files, as values.
struct SelectionInputs {
  std::optional<Terms> require{}, forbid{};  ///< their terms of two variables
  std::optional<Data> validation{};
  std::vector<Cell> impossible{};  ///< the structural zeros
};

/// Selects a graph, and fits it as fit() does. The model has the table "evidence", and those of "validation",
/// "bootstrap" and "stability" if they were asked for. Throws InputError if `selection` names a file.
Model learn(const Data& data, const SelectionOptions& selection, const EstimatorOptions& estimator,
            Session& session, const SelectionInputs& inputs = {});

struct LearnOptions {
  DataOptions data;
  SelectionOptions selection;
  EstimatorOptions estimator;  ///< for the refit
  OutputOptions output;
  Ship ship = Ship::kAuto;
};

struct LearnSummary {
  std::size_t edges = 0, triples = 0, isolated = 0, max_degree = 0;
  FitSummary fit;  ///< of the refit, with the whole run's notes and time
};

/// Reads the data, selects a graph, fits it as fit() does, and writes its folder.
LearnSummary learn(const LearnOptions& options, Session& session);

}  // namespace hopfit
