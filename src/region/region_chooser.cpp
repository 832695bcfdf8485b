#include "region/region_chooser.hpp"

#include <algorithm>
#include <cmath>

#include "inference/elimination.hpp"

namespace hopfit {

double RegionRules::allowance(VariableId v) const {
  std::size_t largest = std::max<std::size_t>(graph.degree(v), 1);
  for (const VariableId w : graph.neighbours(v)) largest = std::max(largest, graph.degree(w));
  return budget.for_vertex(terms.parameters_with(v),
                           static_cast<double>(graph.degree(v)) / static_cast<double>(largest));
}

RegionChooser::RegionChooser(const RegionRules& rules)
    : rules_(rules), reached_(rules.graph.size()), inside_(rules.graph.size()) {}

// Fills queue_ by distance. Gives up where no region that large could be afforded.
bool RegionChooser::reach(VariableId v, int hops) {
  reached_.clear();
  reached_.insert(v);
  queue_.assign(1, v);
  rim_ = 0;
  std::size_t arcs = 0;  // each is at least half a parameter
  for (int distance = 0; distance < hops && rim_ < queue_.size(); ++distance) {
    for (const std::size_t end = queue_.size(); rim_ < end; ++rim_) {
      if (stands_alone(queue_[rim_])) continue;
      arcs += rules_.graph.degree(queue_[rim_]);
      if (arcs > 2 * kMaxInformationSize) return false;
      for (const VariableId w : rules_.graph.neighbours(queue_[rim_])) {
        if (reached_.insert(w)) queue_.push_back(w);
      }
    }
  }
  return true;
}

bool RegionChooser::reaches_all(VariableId v, std::size_t component_size) {
  return reach(v, rules_.hops) && queue_.size() == component_size;
}

bool RegionChooser::find_interior(VariableId v, int hops) {
  if (!reach(v, hops)) return false;
  const auto reached = [&](VariableId w) { return reached_.contains(w); };
  region_.interior.clear();
  for (std::size_t i = 0; i < queue_.size(); ++i) {
    if (stands_alone(queue_[i])) continue;
    if (i < rim_ || std::ranges::all_of(rules_.graph.neighbours(queue_[i]), reached))
      region_.interior.push_back(queue_[i]);
  }
  return true;
}

// Finds the interior's buffer, terms and size. The size assumes enumeration, unless the interior is a tree.
void RegionChooser::measure() {
  const TermSet& terms = rules_.terms;
  std::ranges::sort(region_.interior);
  inside_.clear();
  reached_.clear();
  for (const VariableId v : region_.interior) inside_.insert(v);
  region_.buffer.clear();
  region_.terms.clear();
  RegionSize size{.interior = static_cast<double>(region_.interior.size()), .cells = 2, .patterns = 1};
  double clamp_patterns = 1;
  double tree_cells = 0;
  bool has_missing = false;
  for (const VariableId v : region_.interior) {
    size.cells *= terms.levels(v);
    clamp_patterns *= terms.levels(v) + 1;
    has_missing |= rules_.has_missing[v];
    for (const TermId t : terms.containing(v)) {
      const auto term = terms[t];
      if (*std::ranges::find_if(term, [&](VariableId w) { return inside_.contains(w); }) != v) continue;
      double per_pattern = 1;
      bool within = true;
      for (const VariableId w : term) {
        if (inside_.contains(w)) {
          per_pattern *= terms.levels(w) - 1;
        } else {
          within = false;
          if (reached_.insert(w)) region_.buffer.push_back(w);
        }
      }
      region_.terms.push_back(t);
      size.add_term(static_cast<double>(terms.parameter_count(t)), per_pattern, within);
      if (within && term.size() > 1) tree_cells += static_cast<double>(terms.cell_count(t));
    }
  }
  for (const VariableId w : region_.buffer) {
    size.patterns *= terms.levels(w);
    has_missing |= rules_.has_missing[w];
  }
  size.patterns = std::min(size.patterns * (has_missing ? clamp_patterns : 1), rules_.observations);
  // An interior is connected, so with one interaction fewer than variables it is a tree.
  if (size.interior > 1 && size.factors == 2 * size.interior - 1) size.cells = tree_cells;
  region_.size = size;
}

double RegionChooser::junction_tree_cells() const {
  std::vector<VariableId> by_name = region_.interior;
  std::ranges::sort(by_name, {},
                    [&](VariableId v) -> const std::string& { return rules_.variables[v].name; });
  const auto position = [&](VariableId v) {
    return std::ranges::lower_bound(region_.interior, v) - region_.interior.begin();
  };
  std::vector<VariableId> number(by_name.size());
  std::vector<std::uint32_t> levels;
  for (const VariableId v : by_name) {
    number[position(v)] = static_cast<VariableId>(levels.size());
    levels.push_back(rules_.terms.levels(v));
  }
  Ragged<VariableId> scopes;
  for (const TermId t : region_.terms) {
    const auto term = rules_.terms[t];
    if (term.size() > 2 || !inside_.contains(term.front()) || !inside_.contains(term.back())) continue;
    for (const VariableId v : term) scopes.add(number[position(v)]);
    scopes.end_list();
  }
  constexpr double kMaxCells = 1 << 28;
  const Elimination elimination = eliminate(levels, scopes, kMaxCells);
  return elimination.complete ? elimination.cells : HUGE_VAL;
}

// Looks for an elimination order only where the answer depends on it.
template <class Allowed>
bool RegionChooser::affordable(const Allowed& allowed) {
  measure();
  RegionSize& size = region_.size;
  if (allowed(size)) return true;
  size.cells = size.features;
  if (!allowed(size)) return false;
  size.cells = junction_tree_cells();
  return allowed(size);
}

void RegionChooser::grow_from(VariableId v) {
  const Graph& graph = rules_.graph;
  std::vector<VariableId> candidates(graph.neighbours(v).begin(), graph.neighbours(v).end());
  if (rules_.hops == 1 && find_interior(v, 1))
    candidates.assign(region_.interior.begin() + 1, region_.interior.end());
  const auto cheapest_first = [&](VariableId w) {
    return std::pair<std::size_t, const std::string&>((graph.degree(w) + 1) * (rules_.terms.levels(w) - 1),
                                                      rules_.variables[w].name);
  };
  std::erase_if(candidates, [&](VariableId w) { return stands_alone(w); });
  std::ranges::sort(candidates, {}, cheapest_first);
  constexpr double kShareUnderEm = 0.1;  // each round pays the cost again
  const std::size_t own = rules_.terms.parameters_with(v);
  double cost = 0;
  const auto allowed = [&](const RegionSize& size) {
    return size.interior == 1 || rules_.budget.allows(size, cost);
  };
  region_.interior.assign(1, v);
  region_.shrunk = rules_.hops > 1 || !candidates.empty();
  measure();
  for (const VariableId w : candidates) {
    cost = rules_.budget.for_growth(region_.size.fit_cost(), own, std::max(graph.degree(v), graph.degree(w)),
                                    rules_.under_em ? kShareUnderEm : 1);
    region_.interior.push_back(w);
    if (graph.degree(w) < kMaxInformationSize && affordable(allowed)) continue;
    std::erase(region_.interior, w);
    break;
  }
  affordable(allowed);
}

const Region& RegionChooser::choose(VariableId v) {
  region_.shrunk = false;
  if (rules_.hops == 0 || rules_.graph.degree(v) == 0 || stands_alone(v)) {
    region_.interior.assign(1, v);
    measure();
    return region_;
  }
  const Budget& budget = rules_.budget;
  const double cost = rules_.allowance(v);
  const auto allowed = [&](const RegionSize& size) {
    return budget.allows(size, region_.buffer.empty() ? budget.for_component(region_.interior.size()) : cost);
  };
  if (find_interior(v, rules_.hops) && affordable(allowed)) return region_;
  region_.shrunk = true;
  // Costs grow with the radius, so the largest affordable one is found from below.
  int radius = 1;
  while (radius + 1 < rules_.hops && find_interior(v, radius + 1) && affordable(allowed)) ++radius;
  if (radius > 1 && find_interior(v, radius) && affordable(allowed)) return region_;
  grow_from(v);
  return region_;
}

}  // namespace hopfit
