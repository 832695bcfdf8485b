#include "estimate/whole/pieces.hpp"

#include <algorithm>

namespace hopfit {
namespace {

// For each step, the first later one that removes a variable of its separator; a root is its own parent.
std::vector<std::size_t> parent_steps(const Elimination& elimination, std::size_t variables) {
  std::vector<std::size_t> step_of(variables);
  std::vector<std::size_t> parents(elimination.order.size());
  for (std::size_t step = parents.size(); step-- > 0;) {
    step_of[elimination.order[step]] = step;
    parents[step] = elimination.separators[step].empty() ? step : parents.size();
    for (const VariableId v : elimination.separators[step])
      parents[step] = std::min(parents[step], step_of[v]);
  }
  return parents;
}

void spread_through_components(const Elimination& elimination, std::span<const std::size_t> parents,
                               std::vector<bool>& marks) {
  const std::vector<VariableId>& order = elimination.order;
  for (std::size_t step = 0; step < order.size(); ++step) {
    if (marks[order[step]]) marks[order[parents[step]]] = true;
  }
  for (std::size_t step = order.size(); step-- > 0;) marks[order[step]] = marks[order[parents[step]]];
}

}  // namespace

// A step's separator parts the steps below it from all the others.
Pieces::Pieces(const TermSet& terms, const Elimination& elimination, std::vector<bool> keep_whole) {
  const std::vector<std::size_t> parents = parent_steps(elimination, terms.variable_count());
  spread_through_components(elimination, parents, keep_whole);
  std::vector<std::size_t> piece_of(parents.size());
  for (std::size_t step = parents.size(); step-- > 0;) {
    const VariableId v = elimination.order[step];
    const auto around = elimination.separators[step];
    const TermId separator = around.empty() || keep_whole[v] ? kNoTerm : terms.find(around);
    if (around.empty() || separator != kNoTerm) {
      piece_of[step] = size();
      separators.push_back(separator);
      is_whole.push_back(keep_whole[v]);
      cells.push_back(0);
    } else {
      piece_of[step] = piece_of[parents[step]];
    }
    double table = terms.levels(v);
    for (const VariableId w : around) table *= terms.levels(w);
    cells[piece_of[step]] += table;
  }
  own = Ragged<VariableId>::grouped(size(), [&](const auto& add) {
    for (std::size_t step = 0; step < parents.size(); ++step) add(piece_of[step], elimination.order[step]);
  });
}

std::vector<VariableId> Pieces::variables(const TermSet& terms, std::size_t piece) const {
  std::vector<VariableId> all(own[piece].begin(), own[piece].end());
  if (separators[piece] != kNoTerm) std::ranges::copy(terms[separators[piece]], std::back_inserter(all));
  std::ranges::sort(all);
  return all;
}

// Within a term every separator is a term too, so such a piece has one variable of its own.
TermId Pieces::saturating_term(const TermSet& terms, std::size_t piece) const {
  return is_whole[piece] || own[piece].size() > 1 ? kNoTerm : terms.find(variables(terms, piece));
}

Ragged<VariableId> joint_scopes(const TermSet& terms, std::span<const ImpossibleCells> impossible) {
  Ragged<VariableId> scopes;
  for (TermId t = 0; t < terms.size(); ++t) {
    if (terms.is_generator(t)) scopes.push_back(terms[t]);
  }
  for (const ImpossibleCells& set : impossible) scopes.push_back(set.variables);
  return scopes;
}

}  // namespace hopfit
