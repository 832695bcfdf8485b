#include "structure/selection.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>

namespace hopfit {
namespace {

using TermVariables = std::array<VariableId, 3>;

std::vector<TermVariables> terms_found(std::span<const Neighbourhood> neighbourhoods) {
  std::vector<TermVariables> found;
  for (VariableId v = 0; v < neighbourhoods.size(); ++v) {
    for (const Finding& finding : neighbourhoods[v].findings)
      std::ranges::sort(
          found.emplace_back(TermVariables{v, finding.partners.first, finding.partners.second}));
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

std::optional<double> evidence_in(std::span<const Finding> findings, Partners partners) {
  const auto found = std::ranges::find(findings, partners, &Finding::partners);
  return found == findings.end() ? std::nullopt : std::optional(found->evidence);
}

double combined_evidence(const RankedTerm& term, std::span<const Neighbourhood> neighbourhoods,
                         Combine rule) {
  const auto& [a, b, c] = term.variables;
  std::vector<double> votes;
  for (const VariableId v : term.term()) {
    const Partners others{v == a ? b : a, v == c ? b : c};
    const std::optional<double> kept = evidence_in(neighbourhoods[v].findings, others);
    if (kept) {
      votes.push_back(*kept);
    } else if (!neighbourhoods[v].incomplete) {
      votes.push_back(rule == Combine::kMean ? evidence_in(neighbourhoods[v].near_misses, others).value_or(0)
                                             : 0);
    }
  }
  if (rule == Combine::kMean)
    return std::accumulate(votes.begin(), votes.end(), 0.0) / static_cast<double>(votes.size());
  return rule == Combine::kAnd ? std::ranges::min(votes) : std::ranges::max(votes);
}

// The strongest terms, and how many false ones are expected with the evidence of the last.
struct Cut {
  double terms = 0, false_terms = 0;

  double gain(double lfdr) const { return lfdr * terms - false_terms; }
};

Cut support_line(std::span<const RankedTerm> ranked, const FalseTerms& by_chance, double lfdr) {
  Cut best;
  for (std::size_t k = 0; k < ranked.size(); ++k) {
    const Cut cut{static_cast<double>(k + 1), by_chance.count(ranked[k].evidence)};
    if (cut.gain(lfdr) > best.gain(lfdr)) best = cut;
  }
  return best;
}

// The edges of a growing model.
class EdgeSet {
 public:
  EdgeSet(std::size_t variables, std::uint32_t max_degree)
      : neighbours_(variables), max_degree_(max_degree) {}

  bool has_room_for(std::span<const VariableId> term) const {
    return std::ranges::all_of(term, [&](VariableId v) {
      const auto is_new = [&](VariableId w) { return w != v && !neighbours_[v].contains(w); };
      return neighbours_[v].size() + std::ranges::count_if(term, is_new) <= max_degree_;
    });
  }
  void add(std::span<const VariableId> term) {
    for (const VariableId v : term) {
      neighbours_[v].insert(term.begin(), term.end());
      neighbours_[v].erase(v);
    }
  }

 private:
  std::vector<std::set<VariableId>> neighbours_;
  std::size_t max_degree_;
};

}  // namespace

void add_ranked(std::span<const RankedTerm> more, std::vector<RankedTerm>& ranked) {
  ranked.insert(ranked.end(), more.begin(), more.end());
  std::ranges::stable_sort(ranked, std::greater(), &RankedTerm::evidence);
}

std::vector<RankedTerm> rank_terms(std::span<const Neighbourhood> neighbourhoods, const SearchRules& rules,
                                   Combine rule) {
  const Graph required(neighbourhoods.size(), rules.required);
  std::vector<RankedTerm> ranked;
  for (const TermVariables& variables : terms_found(neighbourhoods)) {
    if (variables[2] == kNoPartner &&
        std::ranges::binary_search(required.neighbours(variables[0]), variables[1]))
      continue;
    RankedTerm term{variables, 0};
    term.evidence = combined_evidence(term, neighbourhoods, rule);
    if (term.evidence > 0) ranked.push_back(term);
  }
  std::ranges::stable_sort(ranked, std::greater(), &RankedTerm::evidence);
  return ranked;
}

double search_evidence(std::size_t variables, double lfdr) {
  constexpr double kFewVariables = 30;
  return -std::log(1.5 * lfdr / std::max(static_cast<double>(variables), kFewVariables));
}

double count_tests(std::span<const Variable> variables, const SearchRules& rules) {
  const auto varies = [](const Variable& variable) { return variable.levels.size() > 1; };
  const auto varying = static_cast<double>(std::ranges::count_if(variables, varies));
  const auto forbidden = static_cast<double>(Graph(variables.size(), rules.forbidden).edge_count());
  return (rules.three_way ? 2 : 1) * std::max(varying * (varying - 1) / 2 - forbidden, varying);
}

double lfdr_threshold(std::span<const RankedTerm> ranked, const FalseTerms& by_chance, double lfdr) {
  constexpr double kStricter = 4;
  constexpr double kStricterForAny = 20;
  constexpr double kTermsOfMargin = 2;
  constexpr double kTermsOfMarginForAny = 6;  // false terms come in clumps
  const Cut strict = support_line(ranked, by_chance, lfdr / kStricter);
  const Cut lenient = support_line(ranked, by_chance, lfdr);
  const double margin = (lenient.gain(lfdr) - strict.gain(lfdr)) / lfdr;
  // Each is what one more term would have needed.
  if (margin <= kTermsOfMarginForAny && support_line(ranked, by_chance, lfdr / kStricterForAny).terms == 0)
    return by_chance.evidence(lfdr / kStricterForAny);
  return by_chance.evidence(margin > kTermsOfMargin ? lenient.false_terms + lfdr
                                                    : strict.false_terms + lfdr / kStricter);
}

Generators choose_terms(std::span<const RankedTerm> ranked, double threshold, const SearchRules& rules,
                        std::size_t variables) {
  Generators chosen = rules.required;
  EdgeSet edges(variables, rules.max_degree);
  for (std::size_t g = 0; g < chosen.size(); ++g) edges.add(chosen[g]);
  for (const RankedTerm& term : ranked) {
    if (term.evidence < threshold || !edges.has_room_for(term.term())) continue;
    edges.add(term.term());
    chosen.push_back(term.term());
  }
  return chosen;
}

}  // namespace hopfit
