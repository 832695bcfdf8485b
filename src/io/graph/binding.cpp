#include <fmt/core.h>

#include <algorithm>

#include "hopfit/error.hpp"
#include "io/file/text_input.hpp"
#include "io/graph/graph_file.hpp"
#include "io/numbers.hpp"
#include "io/wording.hpp"
#include "model/limits.hpp"

namespace hopfit {
namespace {

using VertexNumbers = std::vector<std::size_t>;

// Each vertex's number, if all have one. igraph calls them n0, n1, ..., and numpy writes 1.0 for 1.
std::optional<VertexNumbers> vertex_numbers(const ListedGraph& graph, bool allow_prefix) {
  VertexNumbers numbers;
  const bool has_prefix = allow_prefix && graph.name(0) == "n0";
  for (VariableId v = 0; v < graph.keys.size(); ++v) {
    std::string_view name = graph.name(v);
    if (has_prefix && name.starts_with('n')) name.remove_prefix(1);
    const double number = parse_number(name).value_or(-1);
    if (number < 0 || number > 1e15 || number != static_cast<double>(static_cast<std::size_t>(number))) {
      return std::nullopt;
    }
    numbers.push_back(static_cast<std::size_t>(number));
  }
  return numbers;
}

template <class Renumber>
Generators renumbered_edges(const ListedGraph& graph, const Renumber& renumber) {
  Generators edges;
  for (std::size_t e = 0; e < graph.edges.size(); ++e) {
    for (const VariableId v : graph.edges[e]) edges.add(static_cast<VariableId>(renumber(v)));
    edges.end_list();
  }
  return edges;
}

bool names_only_columns(const ListedGraph& graph, const Header& header) {
  for (VariableId v = 0; v < graph.keys.size(); ++v) {
    if (!header.find(graph.name(v))) return false;
  }
  return true;
}

// A drawing's label may be a caption, with the column's name as the key.
ColumnId column_of_vertex(const ListedGraph& graph, VariableId v, const Header& header) {
  if (const auto column = header.find_variable(graph.name(v))) return *column;
  const bool key_fits =
      !header.find(graph.name(v)) && !parse_number(graph.keys[v]) && header.find(graph.keys[v]);
  return header.variable(key_fits ? graph.keys[v] : graph.name(v), graph.place(graph.lines[v]));
}

// An edge list cannot show isolated vertices, so columns that the user chose are vertices too.
Structure bind_by_name(const ListedGraph& graph, const Header& header) {
  std::vector<ColumnId> columns;
  std::vector<bool> is_taken(header.names().size());
  for (VariableId v = 0; v < graph.keys.size(); ++v) {
    columns.push_back(column_of_vertex(graph, v, header));
    if (is_taken[columns[v]] && !graph.labels[v].empty()) {
      graph.refuse(graph.lines[v],
                   fmt::format("two vertices are named {}; rename one", quote(graph.name(v))));
    }
    is_taken[columns[v]] = true;
  }
  Ragged<ColumnId> generators = renumbered_edges(graph, [&](VariableId v) { return columns[v]; });
  for (const ColumnId c : columns) generators.push_back({c});
  if (header.is_selection()) {
    for (const ColumnId c : header.offered()) generators.push_back({c});
  }
  return structure_of(generators, header);
}

std::size_t first_vertex_number(const ListedGraph& graph, const VertexNumbers& numbers,
                                std::size_t variables) {
  const auto [least, most] = std::ranges::minmax(numbers);
  if (least == 0) return 0;
  if (most >= variables) return 1;
  throw InputError(fmt::format(
      "{}: the vertices run from {} to {} and the data has {} variables, so it is ambiguous whether the "
      "numbering is 0-based or 1-based; give --graph-base 0 or --graph-base 1, or use the columns' names",
      graph.file, least, most, variables));
}

Structure bind_by_number(const ListedGraph& graph, const VertexNumbers& numbers, const Header& header,
                         std::optional<int> base) {
  Structure structure;
  structure.columns = header.offered();
  const std::size_t count = structure.columns.size();
  const std::size_t first =
      base ? static_cast<std::size_t>(*base) : first_vertex_number(graph, numbers, count);
  for (VariableId v = 0; v < numbers.size(); ++v) {
    if (numbers[v] >= first && numbers[v] - first < count) continue;
    graph.refuse(
        graph.lines[v],
        fmt::format("there is no vertex {}, since {} has {} variables, numbered from {}; correct the "
                    "graph, or use the columns' names",
                    numbers[v], header.file(), count, first));
  }
  structure.generators = renumbered_edges(graph, [&](VariableId v) { return numbers[v] - first; });
  structure.notes.push_back(
      fmt::format("The graph's vertices are the data's variables in order; vertex {} is {}.", first,
                  quote(header.names()[structure.columns[0]])));
  return structure;
}

Structure bind_by_position(const ListedGraph& graph, std::size_t size, const Header& header) {
  Structure structure;
  structure.columns = header.offered();
  if (structure.columns.size() != size) {
    throw InputError(
        fmt::format("{} has {} vertices without names, and {} has {} variables; choose the vertices' columns "
                    "with --columns or --drop",
                    graph.file, size, header.file(), structure.columns.size()));
  }
  structure.generators = graph.edges;
  return structure;
}

Structure bind_vertices(const ListedGraph& graph, const Header& header, std::optional<int> base) {
  if (graph.size) return bind_by_position(graph, *graph.size, header);
  const auto numbers = vertex_numbers(graph, true);
  if (numbers && (base || !names_only_columns(graph, header)))
    return bind_by_number(graph, *numbers, header, base);
  return bind_by_name(graph, header);
}

std::vector<std::string> numbered_names(const ListedGraph& graph, std::size_t first, std::size_t last) {
  if (last > kMaxUnlistedVertices) {
    throw InputError(fmt::format("{}: the limit is {} numbered vertices", graph.file, kMaxUnlistedVertices));
  }
  std::vector<std::string> names;
  for (std::size_t number = first; number <= last; ++number) names.push_back(std::to_string(number));
  return names;
}

}  // namespace

Structure bind_graph(const ListedGraph& graph, const Header& header, std::optional<int> base) {
  if (base && *base != 0 && *base != 1) throw InputError("--graph-base must be 0 or 1");
  Structure structure = bind_vertices(graph, header, base);
  structure.notes.insert(structure.notes.end(), graph.notes.begin(), graph.notes.end());
  return structure;
}

NamedGraph read_graph(const std::string& path) {
  ListedGraph graph = parse_graph(read_text(path), path, nullptr);
  if (graph.size) return {numbered_names(graph, 1, *graph.size), std::move(graph.edges)};
  if (const auto numbers = vertex_numbers(graph, false)) {
    const std::size_t first = std::min<std::size_t>(std::ranges::min(*numbers), 1);
    return {numbered_names(graph, first, std::ranges::max(*numbers)),
            renumbered_edges(graph, [&](VariableId v) { return (*numbers)[v] - first; })};
  }
  NamedGraph named{{}, std::move(graph.edges)};
  StringPool distinct;
  for (VariableId v = 0; v < graph.keys.size(); ++v) {
    if (graph.name(v).empty() || !distinct.add(graph.name(v)).second) {
      graph.refuse(graph.lines[v], "give each vertex a name of its own");
    }
    named.names.emplace_back(graph.name(v));
  }
  return named;
}

}  // namespace hopfit
