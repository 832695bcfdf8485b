#include "io/graph/graph_file.hpp"

#include <algorithm>
#include <set>

#include "io/graph/formats.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"

namespace hopfit {
namespace {

// The weight is the attribute of that name. Failing one, it is neither an index nor a setting such as
// directed=FALSE, which is 0 wherever it is given.
void keep_possible_weights(ListedGraph& graph) {
  for (const char* name : {"weight", "strength", "value", "freq"}) {
    const auto is_other = [&](const auto& item) { return fold_case(item.first) != name; };
    if (std::ranges::all_of(graph.numbers, is_other)) continue;
    std::erase_if(graph.numbers, is_other);
    return;
  }
  std::erase_if(graph.numbers, [&](const auto& item) {
    static const std::set<std::string> indexes{"", "unnamed: 0", "id", "key", "index"};
    const std::string name = fold_case(item.first);
    if (indexes.contains(name) || name.ends_with("_id")) return true;
    if (item.second.zeros.size() < item.second.given) return false;
    graph.notes.push_back(fmt::format(
        "The graph's {} is never other than 0, so it was not taken as a weight.", quote(item.first)));
    return true;
  });
}

void drop_weightless_edges(ListedGraph& graph) {
  keep_possible_weights(graph);
  if (graph.numbers.empty()) return;
  const auto& [name, weight] = *graph.numbers.begin();
  for (const auto& [other, numbers] : graph.numbers) {
    if (numbers.zeros == weight.zeros) continue;
    reject("{}: {} or {} could be the weight, of which 0 means no edge; rename one to weight, or remove them",
           graph.file, quote(name), quote(other));
  }
  if (weight.given < graph.edges.size())
    graph.notes.push_back(fmt::format("Kept in the graph: {} with no number for {}.",
                                      counted(graph.edges.size() - weight.given, "edge"), quote(name)));
  if (weight.zeros.empty()) return;
  Ragged<VariableId> kept;
  for (std::size_t e = 0; e < graph.edges.size(); ++e) {
    if (!std::ranges::binary_search(weight.zeros, e)) kept.push_back(graph.edges[e]);
  }
  graph.notes.push_back(fmt::format("Left out of the graph: {} whose {} is 0.",
                                    counted(graph.edges.size() - kept.size(), "edge"), quote(name)));
  graph.edges = std::move(kept);
}

}  // namespace

VariableId ListedGraph::vertex(std::string_view key, std::size_t line) {
  const auto [v, is_new] = keys.add(trim(key));
  if (is_new) lines.push_back(line);
  return v;
}

VariableId ListedGraph::declare_vertex(std::string_view key, std::size_t line) {
  const VariableId v = vertex(key, line);
  is_declared.resize(keys.size());
  if (is_declared[v]) refuse(line, "two vertices have the id {}; change one", quote(key));
  is_declared[v] = true;
  return v;
}

void ListedGraph::describe_vertex(VariableId v, std::string_view attribute, std::string_view value) {
  if (trim(value).empty() || value == "\\N") return;
  const std::string name = fold_case(attribute);  // the empty one stands for the keys
  std::vector<std::string>& values = labels[name.empty() ? "unnamed" : name];
  values.resize(keys.size());
  values[v] = trim(value);
}

void ListedGraph::describe_edge(std::string_view attribute, std::string_view value) {
  const auto weight = parse_weight(trim(value));
  if (!weight) return;
  auto found = numbers.find(attribute);
  if (found == numbers.end()) found = numbers.try_emplace(std::string(attribute)).first;
  ++found->second.given;
  if (*weight == 0) found->second.zeros.push_back(edges.size() - 1);
}

std::optional<double> parse_weight(std::string_view text) {
  if (const auto value = parse_decimal(text, ';')) return value;
  const std::string word = fold_case(text);
  return word == "true" || word == "false" ? std::optional<double>(word == "true") : std::nullopt;
}

ListedGraph parse_graph(std::string_view text, const std::string& file, const Header* header) {
  ListedGraph graph;
  graph.file = file;
  const std::string_view start = trim(text);
  if (fold_case(start.substr(0, 14)) == "%%matrixmarket") {
    parse_matrix_market(text, graph);
  } else if (start.starts_with("<?xml") || start.starts_with("<graphml") || start.starts_with("<!--")) {
    parse_graphml(text, graph);
  } else if (!parse_gml(text, graph) && !parse_dot(text, graph) &&
             !parse_metis(text, file.ends_with(".graph") || file.ends_with(".metis"), graph)) {
    parse_graph_table(text, header, graph);
  }
  if (graph.size.value_or(graph.keys.size()) == 0)
    reject("{} has no vertices; write one edge a line, such as a,b", file);
  drop_weightless_edges(graph);
  return graph;
}

}  // namespace hopfit
