#pragma once

#include <array>
#include <span>
#include <vector>

#include "hopfit/learn.hpp"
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
/// k terms that maximise lfdr k - tests p_(k), the support line procedure (Soloff, Xiang and Fithian). Pure
/// noise passes that with the same chance, so a quarter of `lfdr` is used
/// unless the full rate gains two terms' worth.
double lfdr_threshold(std::span<const RankedTerm> ranked, double tests, double lfdr);

/// The required edges, and then each term with this much evidence that leaves every degree within the limit.
Generators choose_terms(std::span<const RankedTerm> ranked, double threshold, const SearchRules& rules,
                        std::size_t variables);

}  // namespace hopfit
