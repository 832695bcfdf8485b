#include "structure/selection.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace hopfit {
namespace {

std::vector<RankedTerm> all_findings(std::span<const Neighbourhood> neighbourhoods) {
  std::vector<RankedTerm> found;
  for (VariableId v = 0; v < neighbourhoods.size(); ++v) {
    for (const auto& [partners, evidence] : neighbourhoods[v].findings) {
      found.push_back({{v, partners.first, partners.second}, evidence});
      std::ranges::sort(found.back().variables);
    }
  }
  std::ranges::sort(found, {},
                    [](const RankedTerm& term) { return std::pair(term.variables, term.evidence); });
  return found;
}

// Whether a vertex of the term searched to the end and did not find it.
bool is_vetoed(const RankedTerm& term, std::span<const Neighbourhood> neighbourhoods) {
  return std::ranges::any_of(term.term(), [&](VariableId v) {
    const auto& [a, b, c] = term.variables;
    const Partners others{v == a ? b : a, v == c ? b : c};
    return !neighbourhoods[v].incomplete &&
           std::ranges::count(neighbourhoods[v].findings, others, &Finding::partners) == 0;
  });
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

std::vector<RankedTerm> rank_terms(std::span<const Neighbourhood> neighbourhoods, const SearchRules& rules,
                                   bool by_and) {
  const Graph required(neighbourhoods.size(), rules.required);
  const std::vector<RankedTerm> found = all_findings(neighbourhoods);
  std::vector<RankedTerm> ranked;
  for (auto first = found.begin(), last = first; first != found.end(); first = last) {
    while (last != found.end() && last->variables == first->variables) ++last;
    const auto term = first->term();
    if (term.size() == 2 && std::ranges::binary_search(required.neighbours(term[0]), term[1])) continue;
    if (!by_and || !is_vetoed(*first, neighbourhoods)) ranked.push_back(by_and ? *first : last[-1]);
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

double lfdr_threshold(std::span<const RankedTerm> ranked, double tests, double lfdr) {
  double weakest = 0;
  double best_gain = 0;
  for (std::size_t k = 0; k < ranked.size(); ++k) {
    const double gain = lfdr * static_cast<double>(k + 1) - tests * std::exp(-ranked[k].evidence);
    if (gain <= best_gain) continue;
    best_gain = gain;
    weakest = std::exp(-ranked[k].evidence);
  }
  return -std::log(weakest + lfdr / tests);  // one more term would have needed this
}

Generators choose_terms(std::span<const RankedTerm> ranked, double threshold, const SearchRules& rules,
                        std::size_t variables) {
  Generators chosen = rules.required;
  EdgeSet edges(variables, rules.max_degree);
  for (std::size_t g = 0; g < chosen.size(); ++g) edges.add(chosen[g]);
  for (const RankedTerm& term : ranked) {
    if (term.evidence < threshold) break;
    if (!edges.has_room_for(term.term())) continue;
    edges.add(term.term());
    chosen.push_back(term.term());
  }
  return chosen;
}

}  // namespace hopfit
