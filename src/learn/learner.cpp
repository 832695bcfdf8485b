#include "learn/learner.hpp"

#include <algorithm>

#include "learn/learn_job.hpp"
#include "text/fingerprint.hpp"

namespace hopfit {

Learner::Learner(const LoadedData& loaded, const LearnOptions& options, SearchRules rules, Session& session)
    : data_(loaded.data),
      data_fingerprint_(loaded.fingerprint),
      options_(options),
      rules_(std::move(rules)),
      session_(session),
      columns_(data_.load_all()) {}

bool Learner::has_missing() const {
  return std::ranges::any_of(std::span(&columns_[0], columns_.size()), &Column::has_missing);
}

Generators Learner::allowed_pairs() const {
  const Graph forbidden(columns_.size(), rules_.forbidden);
  Generators pairs;
  for (VariableId a = 0; a < columns_.size(); ++a) {
    for (VariableId b = a + 1; b < columns_.size(); ++b) {
      if (!std::ranges::binary_search(forbidden.neighbours(a), b)) pairs.push_back({a, b});
    }
  }
  return pairs;
}

Selection Learner::select(const RowWeights& weights, Sparsity sparsity) const {
  if (sparsity.search == 0) return {{0, 0}, {}, allowed_pairs(), {}};
  SearchRules rules = rules_;
  rules.least_evidence = sparsity.search;
  const std::vector<Neighbourhood> found = search_neighbourhoods(columns_, weights, rules, session_);
  std::vector<RankedTerm> ranked = rank_terms(found, rules, options_.selection.combine);
  const double threshold = sparsity.threshold.value_or(std::max(
      sparsity.search, lfdr_threshold(ranked, count_tests(data_.variables, rules), options_.selection.lfdr)));
  Generators generators = choose_terms(ranked, threshold, rules, found.size());
  Selection selection{{sparsity.search, threshold}, std::move(ranked), std::move(generators), {}};
  for (VariableId v = 0; v < found.size(); ++v) {
    if (found[v].incomplete) selection.incomplete.push_back(v);
  }
  return selection;
}

FittedModel Learner::refit(const RowWeights& weights, const Generators& generators,
                           const EstimatorOptions& estimator, bool is_always_tested) const {
  Problem problem;
  problem.data = {data_.variables, data_.rows, weights, std::make_shared<ColumnsInMemory>(columns_)};
  problem.terms = TermSet::generated_by(level_counts(data_.variables), generators);
  problem.data_fingerprint = data_fingerprint_;
  problem.model_fingerprint = fingerprint(problem.terms);

  return estimate_model(std::move(problem), estimator, options_.ship, session_, is_always_tested);
}

}  // namespace hopfit
