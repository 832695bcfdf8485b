#pragma once

#include <optional>
#include <string>

#include "data/margins.hpp"
#include "estimate/missingness.hpp"
#include "hopfit/options.hpp"
#include "region/region_chooser.hpp"

namespace hopfit {

/// A fit's inputs, with what every step needs to know about them. Keeps references to the data and terms.
struct FitContext {
  /// Throws InputError for options that make no sense.
  FitContext(const Dataset& dataset, const TermSet& model_terms, const EstimatorOptions& estimator,
             Ship shipping);

  RegionRules region_rules() const;
  std::string method_name() const;
  /// Whether the method fits all terms at once, and not by regions.
  bool fits_whole_model() const { return options.method >= Method::kExact; }

  const Dataset& data;
  const TermSet& terms;
  EstimatorOptions options;
  Ship ship;
  Graph graph;
  Weighting weighting;
  ColumnSummary columns;
  bool uses_em = false;
  std::optional<VariableId> starved;  ///< the vertex that made --missing auto choose EM
  /// Why the available rows are biased. Only the default method then chooses EM.
  std::optional<MissingnessCause> missingness_cause;
};

}  // namespace hopfit
