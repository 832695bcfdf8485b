#include <algorithm>
#include <array>
#include <map>

#include "model/layout.hpp"
#include "review/listing.hpp"
#include "review/review.hpp"
#include "structure/centrality.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

Status worst_status(const Distribution& model, const EdgeStrength& edge) {
  if (model.statuses.empty()) return Status::kOk;
  return std::ranges::max(statuses_of_term(model, model.terms.find(std::array{edge.from, edge.to})));
}

// Calls visit(edge, row) for each of these escaped terms that is an edge.
template <class Visit>
void for_each_named_edge(const Distribution& model, std::span<const std::string> terms,
                         std::vector<NetworkEdge>& edges, const Visit& visit) {
  std::map<std::vector<VariableId>, NetworkEdge*> by_ends;
  for (NetworkEdge& edge : edges) by_ends[{edge.from, edge.to}] = &edge;
  const TermFinder finder(model);
  for (std::size_t row = 0; row < terms.size(); ++row) {
    if (const auto found = by_ends.find(finder.variables_of(terms[row])); found != by_ends.end())
      visit(*found->second, row);
  }
}

void add_bootstrap(const Distribution& model, const Frame& table, std::vector<NetworkEdge>& edges) {
  std::vector<std::string> terms = table.get<std::string>("from");
  for (std::size_t row = 0; row < terms.size(); ++row) terms[row] += ":" + table.get<std::string>("to")[row];
  for_each_named_edge(model, terms, edges, [&](NetworkEdge& edge, std::size_t row) {
    edge.frequency = table.get<double>("frequency")[row];
    edge.lower = table.get<double>("lower")[row];
    edge.upper = table.get<double>("upper")[row];
  });
}

void add_differences(const Distribution& model, const Frame& table, std::vector<NetworkEdge>& edges) {
  for_each_named_edge(model, table.get<std::string>("term"), edges, [&](NetworkEdge& edge, std::size_t row) {
    edge.differs = shows_difference(table.get<double>("adjusted_p_value")[row]);
  });
}

// A small lattice of three or more dimensions shows more of itself under springs.
std::vector<std::size_t> map_sides(const Distribution& model) {
  constexpr std::size_t kSmallLattice = 200;
  std::vector<std::size_t> sides = recognise_lattice(Graph(model.terms));
  if (sides.size() > 2 && model.variables.size() <= kSmallLattice) sides.clear();
  return sides;
}

void colour_by_groups(const Distribution& model, const VariableGroups& groups, NetworkContent& network) {
  std::map<std::string, std::vector<VariableId>> members;
  for (VariableId v = 0; v < model.variables.size(); ++v) {
    if (const auto found = groups.find(model.variables[v].name); found != groups.end())
      members[found->second].push_back(v);
  }
  if (members.empty()) {
    reject("the groups name none of the model's variables, such as {}; they name {}",
           quote(model.variables[0].name), quote(groups.begin()->first));
  }
  for (const auto& [name, variables] : members) {
    for (const VariableId v : variables)
      network.colours[v] = static_cast<std::uint32_t>(network.colour_names.size());
    network.colour_names.push_back(name);
  }
  network.has_own_groups = true;
}

// A variable that is alone gets no colour.
void colour_by_communities(NetworkContent& network) {
  std::vector<std::size_t> sizes(network.communities.size());
  for (const std::uint32_t community : network.communities) ++sizes[community];
  std::vector<std::uint32_t> colours(sizes.size(), NetworkContent::kNoColour);
  for (std::size_t community = 0; community < sizes.size(); ++community) {
    if (sizes[community] < 2) continue;
    colours[community] = static_cast<std::uint32_t>(network.colour_names.size());
    network.colour_names.push_back(std::to_string(community + 1));
  }
  for (std::size_t v = 0; v < sizes.size(); ++v) network.colours[v] = colours[network.communities[v]];
}

}  // namespace

std::vector<NetworkEdge> marked_edges(const ModelContent& fitted) {
  const Distribution& model = fitted.model;
  std::vector<NetworkEdge> edges;
  for (const EdgeStrength& edge : edge_strengths(model)) edges.push_back({edge, worst_status(model, edge)});
  if (const Frame* table = table_of(fitted, "bootstrap")) add_bootstrap(model, *table, edges);
  if (const Frame* table = table_of(fitted, "differences")) add_differences(model, *table, edges);
  return edges;
}

NetworkContent review_network(const ModelContent& fitted, const VariableGroups& groups) {
  const Distribution& model = fitted.model;
  NetworkContent network{.edges = marked_edges(fitted), .lattice = map_sides(model)};
  network.is_binary = std::ranges::all_of(network.edges, &EdgeStrength::is_binary);
  if (network.lattice.empty()) {
    const std::vector<EdgeStrength> edges(network.edges.begin(), network.edges.end());
    network.communities = communities_of(model.variables.size(), edges);
  }
  network.colours.assign(model.variables.size(), NetworkContent::kNoColour);
  if (groups.empty()) {
    colour_by_communities(network);
  } else {
    colour_by_groups(model, groups, network);
  }
  return network;
}

}  // namespace hopfit
