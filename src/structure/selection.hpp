#pragma once

#include <array>
#include <span>
#include <vector>

#include <algorithm>
#include "hopfit/learn.hpp"
#include "structure/false_terms.hpp"
#include "structure/neighbourhood.hpp"

// From the vertices' neighbourhoods to one model.
namespace hopfit {

/// An edge or a triple, with the evidence of all its vertices' searches.
struct RankedTerm {
  std::array<VariableId, 3> variables;  ///< ascending; an edge's last is kNoPartner
  double evidence;

  std::span<const VariableId> term() const {
    return {variables.data(), variables[2] == kNoPartner ? 2U : 3U};
  }
};

/// Without evidence.
inline RankedTerm edge_between(VariableId a, VariableId b) {
  return {{std::min(a, b), std::max(a, b), kNoPartner}, 0};
}

/// Keeps the strongest first.
void add_ranked(std::span<const RankedTerm> more, std::vector<RankedTerm>& ranked);

/// The terms that some search kept, but for the required edges, strongest first. An incomplete search has no
/// say on a term that it lacks.
std::vector<RankedTerm> rank_terms(std::span<const Neighbourhood> neighbourhoods, const SearchRules& rules,
                                   Combine rule);

/// The evidence that a search must ask for, so as not to drop what lfdr_threshold() would keep.
double search_evidence(std::size_t variables, double lfdr);

/// The number of pairs that might be edges.
/// Triples count as that many again, since their evidence is handicapped.
double count_tests(std::span<const Variable> variables, const SearchRules& rules);

/// The evidence to demand so that the weakest term kept is false with a chance of about `lfdr`: it keeps the
/// k terms that maximise lfdr k - the false terms expected at the kth, the support line procedure (Soloff,
/// Xiang and Fithian). Pure noise passes that with the same chance. So unless the full rate gains two terms'
/// worth, a quarter of `lfdr` is used; and unless it gains six, no term is kept if a twentieth would keep
/// none.
double lfdr_threshold(std::span<const RankedTerm> ranked, const FalseTerms& by_chance, double lfdr);

/// The required edges, and then each term with this much evidence that leaves every degree within the limit.
Generators choose_terms(std::span<const RankedTerm> ranked, double threshold, const SearchRules& rules,
                        std::size_t variables);

}  // namespace hopfit
