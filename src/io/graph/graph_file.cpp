#include "io/graph/graph_file.hpp"

#include <algorithm>

#include "io/graph/formats.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"

namespace hopfit {
namespace {

// The weight is the attribute of that name. Failing one, all attributes with numbers must agree.
void drop_weightless_edges(ListedGraph& graph) {
  auto& zeros = graph.zeros;
  for (const char* name : {"", "unnamed: 0", "id", "key", "index"}) zeros.erase(name);
  std::erase_if(zeros, [](const auto& item) { return item.first.ends_with("_id"); });
  for (const char* name : {"weight", "strength", "value"}) {
    if (zeros.contains(name)) std::erase_if(zeros, [&](const auto& item) { return item.first != name; });
  }
  const auto weight = zeros.begin();
  for (const auto& [other, edges] : zeros) {
    if (edges == weight->second) continue;
    reject("{}: {} or {} could be the weight, of which 0 means no edge; rename one to weight, or remove them",
           graph.file, quote(weight->first), quote(other));
  }
  if (zeros.empty() || weight->second.empty()) return;
  Ragged<VariableId> kept;
  for (std::size_t e = 0; e < graph.edges.size(); ++e) {
    if (!std::ranges::binary_search(weight->second, e)) kept.push_back(graph.edges[e]);
  }
  graph.notes.push_back(fmt::format("Left out of the graph: {} whose {} is 0.",
                                    counted(graph.edges.size() - kept.size(), "edge"), quote(weight->first)));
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
  std::vector<std::string>& values = labels[fold_case(attribute)];
  values.resize(keys.size());
  values[v] = trim(value);
}

void ListedGraph::describe_edge(std::string_view attribute, std::string_view value) {
  const auto weight = parse_weight(trim(value));
  if (!weight) return;
  auto& edges_at_zero = zeros[fold_case(attribute)];
  if (*weight == 0) edges_at_zero.push_back(edges.size() - 1);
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
  } else if (is_gml(text)) {
    parse_gml(text, graph);
  } else if (is_dot(text)) {
    parse_dot(text, graph);
  } else if (!parse_metis(text, file.ends_with(".graph") || file.ends_with(".metis"), graph)) {
    parse_graph_table(text, header, graph);
  }
  if (graph.size.value_or(graph.keys.size()) == 0)
    reject("{} has no vertices; write one edge a line, such as a,b", file);
  drop_weightless_edges(graph);
  return graph;
}

}  // namespace hopfit
