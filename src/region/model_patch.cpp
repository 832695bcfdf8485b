#include "region/model_patch.hpp"

#include <algorithm>
#include <numeric>

namespace hopfit {
namespace {

std::vector<std::uint32_t> ascending_order(std::span<const std::uint32_t> ids) {
  std::vector<std::uint32_t> order(ids.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t i) { return ids[i]; });
  return order;
}

// Enough for short names and a binary pairwise model, whose regions are the quickest to fit.
void reserve_lists(const TermSet& terms, ModelPatch& patch) {
  const std::size_t size = patch.variables.size();
  const std::size_t term_count = size * terms.size() / terms.variable_count();
  patch.vertices.reserve(size);
  patch.names.reserve(size, 8 * size);
  patch.frequencies.reserve(size, 2 * size);
  patch.term_ids.reserve(term_count);
  patch.terms.reserve(term_count, 2 * term_count);
}

/// A patch as a model of its own. Its variables and terms keep their order, on which the regions depend.
class PatchModel {
 public:
  explicit PatchModel(const ModelPatch& patch)
      : patch_(patch),
        place_of_(ascending_order(patch.variables)),
        number_at_(ascending_order(place_of_)),
        term_place_of_(ascending_order(patch.term_ids)) {
    std::vector<std::uint32_t> levels;
    for (const VariableId place : place_of_) {
      levels.push_back(static_cast<std::uint32_t>(patch.frequencies[place].size()));
      frequencies_.push_back(patch.frequencies[place]);
      variables_.push_back({{patch.names[place].begin(), patch.names[place].end()}, {}});
    }
    Ragged<VariableId> terms;
    for (const TermId place : term_place_of_) {
      for (const VariableId v : patch.terms[place]) terms.add(number_at_[v]);
      terms.end_list();
    }
    terms_ = TermSet(std::move(levels), std::move(terms));
    graph_ = Graph(terms_);
  }

  PlannedPatch plan() const {
    const RegionRules own_rules = rules();
    RegionBatch regions =
        BatchPlanner(own_rules, frequencies_).plan(std::span(number_at_).first(patch_.owners));
    std::vector<VariableId> places(regions.variables.size());
    for (std::size_t i = 0; i < places.size(); ++i) {
      places[i] = place_of_[regions.variables[i]];
      regions.variables[i] = patch_.variables[places[i]];
      regions.degrees[i] = patch_.vertices[places[i]].degree;
    }
    for (VariableId& v : regions.shrunk) v = patch_.variables[place_of_[v]];
    Ragged<TermId> own_terms;
    for (std::size_t region = 0; region < regions.size(); ++region) {
      for (const TermId t : regions.own_terms[region]) own_terms.add(patch_.term_ids[term_place_of_[t]]);
      own_terms.end_list();
    }
    regions.own_terms = std::move(own_terms);
    return {std::move(regions), std::move(places)};
  }

 private:
  RegionRules rules() const {
    RegionRules rules{terms_,        graph_,         variables_, {}, patch_.hops, patch_.observations,
                      patch_.budget, patch_.under_em};
    for (VariableId v = 0; v < graph_.size(); ++v) {
      const ModelPatch::Vertex& vertex = patch_.vertices[place_of_[v]];
      rules.has_missing.push_back(vertex.has_missing);
      // One with a neighbour beyond the patch can be in no interior.
      rules.stands_alone.push_back(vertex.stands_alone || graph_.degree(v) < vertex.degree);
      rules.keeps_prior.push_back(vertex.keeps_prior);
    }
    return rules;
  }

  const ModelPatch& patch_;
  std::vector<VariableId> place_of_, number_at_;  // between this model's variables and the patch's places
  std::vector<TermId> term_place_of_;
  std::vector<Variable> variables_;
  Frequencies frequencies_;
  TermSet terms_;
  Graph graph_;
};

}  // namespace

PatchCutter::PatchCutter(const RegionRules& rules, const Frequencies& frequencies)
    : rules_(rules), frequencies_(frequencies), within_(rules.graph.size()), place_(rules.graph.size()) {}

// A region that is grown from its vertex takes in neighbours, whose own are two hops away.
bool PatchCutter::gather(std::span<const VariableId> owners, std::size_t most,
                         std::vector<VariableId>& variables) {
  constexpr std::size_t kTermsPerOwner = 1024;
  const int radius = rules_.hops == 1 ? 2 : std::max(rules_.hops, 1);
  std::size_t terms = 0;
  const auto add = [&](VariableId v) {
    if (within_.insert(v)) {
      place_[v] = static_cast<VariableId>(variables.size());
      variables.push_back(v);
      terms += rules_.terms.containing(v).size();
    }
    return variables.size() <= most && terms <= kTermsPerOwner * owners.size();
  };
  within_.clear();
  if (!std::ranges::all_of(owners, add)) return false;
  std::size_t next = 0;
  for (int distance = 0; distance < radius && next < variables.size(); ++distance) {
    for (const std::size_t end = variables.size(); next < end; ++next) {
      if (!std::ranges::all_of(rules_.graph.neighbours(variables[next]), add)) return false;
    }
  }
  return true;
}

std::optional<ModelPatch> PatchCutter::cut(std::span<const VariableId> owners, std::size_t most) {
  ModelPatch patch;
  if (!gather(owners, most, patch.variables)) return {};
  patch.owners = owners.size();
  patch.hops = rules_.hops;
  patch.observations = rules_.observations;
  patch.budget = rules_.budget;
  patch.under_em = rules_.under_em;
  reserve_lists(rules_.terms, patch);
  const auto is_within = [&](VariableId v) { return within_.contains(v); };
  for (const VariableId v : patch.variables) {
    const auto flag = [v](const std::vector<bool>& flags) { return !flags.empty() && flags[v]; };
    patch.vertices.push_back({static_cast<std::uint32_t>(rules_.graph.degree(v)), flag(rules_.has_missing),
                              flag(rules_.stands_alone), flag(rules_.keeps_prior)});
    patch.names.push_back(rules_.variables[v].name);
    patch.frequencies.push_back(frequencies_[v]);
    for (const TermId t : rules_.terms.containing(v)) {
      const auto term = rules_.terms[t];
      if (term.front() != v || !std::all_of(term.begin() + 1, term.end(), is_within)) continue;
      patch.term_ids.push_back(t);
      for (const VariableId w : term) patch.terms.add(place_[w]);
      patch.terms.end_list();
    }
  }
  return patch;
}

PlannedPatch plan_patch(const ModelPatch& patch) { return PatchModel(patch).plan(); }

}  // namespace hopfit
