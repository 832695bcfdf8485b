#pragma once

#include <optional>
#include <vector>

#include "fit/fitted_model.hpp"
#include "hopfit/learn.hpp"
#include "structure/copies.hpp"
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
  std::vector<CopiedVariable> copies{};
};

/// The two halves of learning. Keeps references.
class Learner {
 public:
  Learner(const LoadedData& loaded, const LearnOptions& options, SearchRules rules,
          std::vector<ImpossibleCells> zeros, Session& session);

  Selection select(Sparsity sparsity) const;
  FittedModel refit(const Generators& generators, const EstimatorOptions& estimator,
                    bool is_always_tested = false) const;
  /// For many trial fits: a pseudo-likelihood in place of the default method.
  EstimatorOptions quicker(EstimatorOptions estimator) const;

  const Dataset& data() const { return data_; }
  const LearnOptions& options() const { return options_; }
  const SearchRules& rules() const { return rules_; }
  const Columns& columns() const { return columns_; }
  const std::vector<ImpossibleCells>& zeros() const { return zeros_; }

 private:
  Generators allowed_pairs() const;
  FalseTerms terms_by_chance(const SearchRules& rules) const;
  Selection search(const SearchRules& rules, const FalseTerms& by_chance, Sparsity sparsity,
                   std::span<const RankedTerm> known) const;

  const Dataset& data_;
  std::string data_fingerprint_;
  const LearnOptions& options_;
  SearchRules rules_;
  std::vector<ImpossibleCells> zeros_;
  Session& session_;
  Columns columns_;
  Weighting weighting_;
};

/// A selection with its refit.
struct LearnedModel {
  Selection selection;
  EstimatorOptions estimator;
  FittedModel fitted;
};

}  // namespace hopfit
