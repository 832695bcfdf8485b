#include "model/model_part.hpp"

#include <algorithm>

namespace hopfit {
namespace {

void keep_with_subterms(const TermSet& whole, TermId term, std::vector<bool>& kept) {
  if (term == kNoTerm || kept[term]) return;
  kept[term] = true;
  for (std::size_t i = 0; i < whole[term].size(); ++i)
    keep_with_subterms(whole, whole.without(term, i), kept);
}

}  // namespace

ModelPart::ModelPart(const TermSet& whole, const std::vector<bool>& chosen) {
  std::vector<bool> kept(whole.size());
  for (VariableId v = 0; v < chosen.size(); ++v) {
    for (const TermId term : chosen[v] ? whole.containing(v) : std::span<const TermId>())
      keep_with_subterms(whole, term, kept);
  }
  std::vector<VariableId> local(chosen.size());
  std::vector<std::uint32_t> levels;
  for (VariableId v = 0; v < chosen.size(); ++v) {
    if (std::ranges::none_of(whole.containing(v), [&](TermId term) { return kept[term]; })) continue;
    local[v] = static_cast<VariableId>(variables.size());
    variables.push_back(v);
    is_border.push_back(!chosen[v]);
    levels.push_back(whole.levels(v));
  }
  Ragged<VariableId> scopes;
  for (TermId term = 0; term < whole.size(); ++term) {
    if (!kept[term]) continue;
    for (const VariableId v : whole[term]) scopes.add(local[v]);
    scopes.end_list();
    origins.push_back(term);
  }
  terms = TermSet(std::move(levels), std::move(scopes));
}

}  // namespace hopfit
