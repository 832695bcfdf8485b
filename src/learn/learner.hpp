#pragma once

#include <optional>
#include <vector>

#include "fit/fitted_model.hpp"
#include "hopfit/learn.hpp"
#include "structure/selection.hpp"

namespace hopfit {

/// How much evidence a term needs.
struct Sparsity {
  double search = 0;  ///< to stay in a vertex's search; zero takes every allowed pair untested
  std::optional<double> threshold{};  ///< to be in the model; by default it follows from --lfdr
};

struct Selection {
  Sparsity sparsity;  ///< with its threshold set
  std::vector<RankedTerm> ranked;
  Generators generators;
  std::vector<VariableId> incomplete;  ///< the vertices whose searches were cut short
};

/// The two halves of learning, on one data set or on reweightings of its rows. Keeps references.
class Learner {
 public:
  Learner(const LoadedData& loaded, const LearnOptions& options, SearchRules rules, Session& session);

  Selection select(const RowWeights& weights, Sparsity sparsity) const;
  FittedModel refit(const RowWeights& weights, const Generators& generators,
                    const EstimatorOptions& estimator, bool is_always_tested = false) const;

  bool has_missing() const;
  const Dataset& data() const { return data_; }
  const LearnOptions& options() const { return options_; }
  const SearchRules& rules() const { return rules_; }

 private:
  Generators allowed_pairs() const;

  const Dataset& data_;
  std::string data_fingerprint_;
  const LearnOptions& options_;
  SearchRules rules_;
  Session& session_;
  Columns columns_;
};

/// A selection with its refit.
struct LearnedModel {
  Selection selection;
  EstimatorOptions estimator;
  FittedModel fitted;
};

}  // namespace hopfit
