#include "learn/learner.hpp"

#include <algorithm>

#include "fit/scored_model.hpp"
#include "learn/learn_job.hpp"
#include "learn/zero_edges.hpp"
#include "model/scale.hpp"
#include "text/fingerprint.hpp"

namespace hopfit {

Learner::Learner(const LoadedData& loaded, const LearnOptions& options, SearchRules rules,
                 std::vector<ImpossibleCells> zeros, Session& session)
    : data_(loaded.data),
      data_fingerprint_(loaded.fingerprint),
      options_(options),
      rules_(std::move(rules)),
      zeros_(std::move(zeros)),
      session_(session),
      columns_(data_.load_all()),
      weighting_(data_.rows, data_.weights) {}

// Merged regions lose accuracy on dense graphs, and are slow there. Joint pseudo-likelihood has no EM.
EstimatorOptions Learner::quicker(EstimatorOptions estimator) const {
  const bool has_missing =
      std::ranges::any_of(std::span(&columns_[0], columns_.size()), &Column::has_missing);
  if (estimator.method == Method::kAuto && !estimator.refine && zeros_.empty())
    estimator.method = has_missing || has_scores(data_.variables) ? Method::kPseudo : Method::kJointPseudo;
  return estimator;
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

// The whole search is run on noise, since its choices add to the error of each test's tail.
FalseTerms Learner::terms_by_chance(const SearchRules& rules) const {
  FalseTerms by_chance(count_tests(data_.variables, rules));
  const NoiseColumns noise(columns_, weighting_);
  std::vector<double> evidence;
  for (std::size_t copy = 0; copy < noise.copies(); ++copy) {
    const std::vector<Neighbourhood> found = search_neighbourhoods(noise.copy(copy), {}, rules);
    for (const RankedTerm& term : rank_terms(found, rules, options_.selection.combine))
      evidence.push_back(term.evidence);
  }
  if (noise.copies() > 0) by_chance.measure(std::move(evidence), noise.copies(), rules.least_evidence);
  return by_chance;
}

// `known` has the copies' edges, which the search cannot find under these rules.
Selection Learner::search(const SearchRules& rules, const FalseTerms& by_chance, Sparsity sparsity,
                          std::span<const RankedTerm> known) const {
  const std::vector<Neighbourhood> found = search_neighbourhoods(columns_, data_.weights, rules);
  Selection selection{sparsity, rank_terms(found, rules, options_.selection.combine), {}, {}};
  add_ranked(known, selection.ranked);
  const double threshold = sparsity.threshold.value_or(
      std::max(sparsity.search, lfdr_threshold(selection.ranked, by_chance, options_.selection.lfdr)));
  selection.sparsity.threshold = threshold;
  // No edge is stronger than a copy's, but Wald's test understates one whose cells are mostly empty.
  std::vector<RankedTerm> by_strength = selection.ranked;
  std::ranges::stable_partition(by_strength, [&](const RankedTerm& term) {
    return std::ranges::find(known, term.variables, &RankedTerm::variables) != known.end();
  });
  selection.generators = choose_terms(by_strength, threshold, rules_, found.size());
  for (VariableId v = 0; v < found.size(); ++v) {
    if (found[v].incomplete) selection.incomplete.push_back(v);
  }
  return selection;
}

// A copy keeps the edge to its source, and the search begins again without it.
Selection Learner::select(Sparsity sparsity) const {
  if (sparsity.search == 0) return {{0, 0}, {}, allowed_pairs(), {}};
  SearchRules rules = rules_;
  rules.least_evidence = sparsity.search;
  for (const ImpossibleCells& cells : zeros_) rules.required.push_back(cells.variables);
  const FalseTerms by_chance = sparsity.threshold ? FalseTerms(1) : terms_by_chance(rules);
  std::vector<CopiedVariable> copies;
  std::vector<RankedTerm> copy_edges;
  const auto hides_more = [&](const Selection& selection) {
    const std::vector<CopiedVariable> more = find_copies(selection.generators, columns_, weighting_, rules);
    for (const CopiedVariable& found : more) {
      copies.push_back(found);
      rules.hidden.push_back(found.copy);
      const RankedTerm edge = edge_between(found.copy, found.source);
      const auto ranked = std::ranges::find(selection.ranked, edge.variables, &RankedTerm::variables);
      if (ranked != selection.ranked.end()) copy_edges.push_back(*ranked);
    }
    return !more.empty();
  };
  if (const std::vector<VariableId> clear = clear_of_copies(columns_, weighting_, rules); !clear.empty()) {
    SearchRules among_suspects = rules;
    among_suspects.hidden.insert(among_suspects.hidden.end(), clear.begin(), clear.end());
    hides_more(search(among_suspects, by_chance, sparsity, {}));
  }
  Selection selection;
  do {
    selection = search(rules, by_chance, sparsity, copy_edges);
  } while (hides_more(selection));
  selection.copies = std::move(copies);
  if (!zeros_.empty()) select_zero_edges(*this, selection);
  return selection;
}

FittedModel Learner::refit(const Generators& generators, const EstimatorOptions& estimator,
                           bool is_always_tested) const {
  Problem problem;
  problem.data = {data_.variables, data_.rows, data_.weights, std::make_shared<ColumnsInMemory>(columns_)};
  problem.terms = TermSet::generated_by(level_counts(data_.variables), generators);
  problem.data_fingerprint = data_fingerprint_;
  problem.model_fingerprint = fingerprint(problem.terms);
  problem.impossible = zeros_;
  EstimatorOptions asked = estimator;
  if (!zeros_.empty() && asked.method == Method::kAuto) asked.method = Method::kExact;
  if (has_scores(data_.variables))
    return estimate_scored_model(problem, {problem.data, problem.terms, asked, options_.ship},
                                 is_always_tested, /*is_selected=*/true);
  return estimate_model(std::move(problem), asked, options_.ship, session_, is_always_tested);
}

}  // namespace hopfit
