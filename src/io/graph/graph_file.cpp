#include "io/graph/graph_file.hpp"

#include <fmt/core.h>

#include "hopfit/error.hpp"
#include "io/graph/formats.hpp"
#include "io/text.hpp"

namespace hopfit {

VariableId ListedGraph::vertex(std::string_view key, std::size_t line) {
  const auto [v, is_new] = keys.add(trim(key));
  if (is_new) {
    labels.emplace_back();
    lines.push_back(line);
  }
  return v;
}

std::string ListedGraph::place(std::size_t line) const { return fmt::format("{}, line {}", file, line); }

void ListedGraph::refuse(std::size_t line, std::string_view fault) const {
  throw InputError(fmt::format("{}: {}", place(line), fault));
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
  if (graph.size.value_or(graph.keys.size()) == 0) {
    throw InputError(fmt::format("{} has no vertices; write one edge a line, such as a,b", file));
  }
  return graph;
}

}  // namespace hopfit
