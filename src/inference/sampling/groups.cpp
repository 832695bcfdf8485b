#include "inference/sampling/groups.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "inference/ties.hpp"

namespace hopfit {
namespace {

// The components among the kept variables that hold a stuck one.
template <class Kept>
std::vector<Group> stuck_components(const Graph& graph, const Pilot& pilot, const Kept& is_kept) {
  std::vector<Group> groups;
  std::vector<bool> seen(graph.size());
  for (VariableId start = 0; start < graph.size(); ++start) {
    if (seen[start] || !pilot.is_stuck(start) || !is_kept(start)) continue;
    Group& group = groups.emplace_back(1, start);
    seen[start] = true;
    for (std::size_t next = 0; next < group.size(); ++next) {
      for (const VariableId w : graph.neighbours(group[next])) {
        if (!seen[w] && is_kept(w)) group.push_back(w);
        seen[w] = true;
      }
    }
    std::ranges::sort(group);
  }
  std::erase_if(groups, [](const Group& group) { return group.size() < 2; });
  return groups;
}

// Label propagation: each variable takes the label to which its terms bind it most.
std::vector<Group> communities_in(const TermSet& terms, std::span<const double> parameters,
                                  const Group& members, std::vector<VariableId>& labels) {
  constexpr int kPasses = 4;
  for (const VariableId v : members) labels[v] = v;
  std::map<VariableId, double> pulls;
  for (int pass = 0; pass < kPasses; ++pass) {
    for (const VariableId v : members) {
      pulls = {{labels[v], 0}};
      for (const TermId t : terms.containing(v)) {
        const double strength = term_strength(terms, parameters, t);
        for (const VariableId w : terms[t]) {
          if (w != v && labels[w] < labels.size()) pulls[labels[w]] += strength;
        }
      }
      labels[v] = std::ranges::max_element(pulls, {}, [](const auto& pull) { return pull.second; })->first;
    }
  }
  std::map<VariableId, Group> by_label;
  for (const VariableId v : members) by_label[labels[v]].push_back(v);
  std::vector<Group> communities;
  for (auto& [label, group] : by_label) {
    if (group.size() > 1 && 4 * group.size() < 3 * members.size()) communities.push_back(std::move(group));
  }
  return communities;
}

}  // namespace

Group tied_variables(const TermSet& terms, std::span<const double> parameters, const GibbsChains& chains) {
  const Graph ties = find_ties(terms, parameters, kStrongTie);
  Group tied;
  for (VariableId v = 0; v < ties.size(); ++v) {
    const auto is_free_too = [&](VariableId w) { return (chains.free(v) & chains.free(w)).any(); };
    if (std::ranges::any_of(ties.neighbours(v), is_free_too)) tied.push_back(v);
  }
  return tied;
}

// A group that is too varied for a few centres may hold tighter ones that are not.
std::vector<Group> tied_groups(const TermSet& terms, std::span<const double> parameters, const Group& tied,
                               const Pilot& pilot) {
  std::set<Group> groups;
  const auto is_kept = [&](VariableId v) { return pilot.responds(v) && std::ranges::binary_search(tied, v); };
  for (const double strength : {kStrongTie, 1.5 * kStrongTie, 2 * kStrongTie}) {
    for (Group& group : stuck_components(find_ties(terms, parameters, strength), pilot, is_kept))
      groups.insert(std::move(group));
  }
  return {groups.begin(), groups.end()};
}

std::vector<StuckRegion> stuck_regions(const TermSet& terms, std::span<const double> parameters,
                                       const Pilot& pilot) {
  constexpr std::size_t kWidening = 4;  // times as many variables, at most
  const Graph graph(terms);
  const auto responds = [&](VariableId v) { return pilot.responds(v); };
  std::vector<StuckRegion> regions;
  std::vector<bool> taken(graph.size());
  for (Group& whole :
       stuck_components(graph, pilot, [&](VariableId v) { return pilot.chains.free(v).any(); })) {
    if (kWidening * std::ranges::count_if(whole, responds) < whole.size()) continue;
    for (const VariableId v : whole) taken[v] = true;
    regions.push_back({std::move(whole), true});
  }
  for (Group& part : stuck_components(graph, pilot, [&](VariableId v) { return responds(v) && !taken[v]; }))
    regions.push_back({std::move(part)});

  std::vector<VariableId> labels(graph.size(), ~VariableId{0});
  for (StuckRegion& region : regions) {
    Group members;
    std::ranges::copy_if(region.variables, std::back_inserter(members), responds);
    region.communities = communities_in(terms, parameters, members, labels);
    std::erase_if(region.communities, [&](const Group& group) {
      return std::ranges::none_of(group, [&](VariableId v) { return pilot.is_stuck(v); });
    });
  }
  return regions;
}

}  // namespace hopfit
