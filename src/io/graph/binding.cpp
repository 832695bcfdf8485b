#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "hopfit/error.hpp"
#include "io/file/text_input.hpp"
#include "io/graph/graph_file.hpp"
#include "io/numbers.hpp"
#include "io/wording.hpp"
#include "model/limits.hpp"

namespace hopfit {
namespace {

using VertexNumbers = std::vector<std::size_t>;
using VertexNames = std::vector<std::string_view>;

// Each vertex's number, if all have one. igraph calls them n0, n1, ..., and numpy writes 1.0 for 1.
std::optional<VertexNumbers> vertex_numbers(const VertexNames& names, bool allow_prefix) {
  VertexNumbers numbers;
  const bool has_prefix = allow_prefix && names[0] == "n0";
  for (std::string_view name : names) {
    if (has_prefix && name.starts_with('n')) name.remove_prefix(1);
    const double number = parse_number(name).value_or(-1);
    if (number < 0 || number > 1e15 || number != std::floor(number)) return std::nullopt;
    numbers.push_back(static_cast<std::size_t>(number));
  }
  return numbers;
}

// A drawing's label may be a caption, with the column's name as the key.
VertexNames names_by(const ListedGraph& graph, const std::string& attribute, const Header* header) {
  VertexNames names(graph.keys.size());
  for (VariableId v = 0; v < names.size(); ++v) names[v] = graph.keys[v];
  if (!graph.labels.contains(attribute)) return names;
  for (const auto& [v, label] : graph.labels.at(attribute)) {
    if (header == nullptr || header->find(label) || parse_number(names[v]) || !header->find(names[v]))
      names[v] = label;
  }
  return names;
}

// The attributes that could name the vertices, the likeliest first; the empty one stands for their keys.
std::vector<std::string> naming_attributes(const ListedGraph& graph) {
  std::vector<std::string> attributes{"name", "label", "id", ""};
  std::erase_if(attributes,
                [&](const std::string& name) { return !name.empty() && !graph.labels.contains(name); });
  for (const auto& [attribute, values] : graph.labels) {
    std::set<std::string_view> words;  // not numbers, positions or colours
    for (const auto& [v, value] : values) {
      if (static_cast<unsigned char>(value[0]) > '9') words.insert(value);
    }
    if (words.size() == graph.keys.size()) attributes.push_back(attribute);
  }
  return attributes;
}

// Of several candidates, the one that finds a column for every vertex. Failing that, names come before
// numbers.
std::pair<VertexNames, std::string> choose_names(const ListedGraph& graph, const Header* header) {
  std::pair<VertexNames, std::string> best;
  std::size_t best_score = 0;
  for (const std::string& attribute : naming_attributes(graph)) {
    VertexNames names = names_by(graph, attribute, header);
    StringPool found;
    for (const std::string_view name : names) {
      if (header == nullptr || header->find(name)) found.add(name);
    }
    const bool are_words = !vertex_numbers(names, true);
    const std::size_t score = header != nullptr && found.size() == names.size() ? SIZE_MAX
                              : are_words                                       ? 2 + found.size()
                                                                                : 1;
    if (score > best_score) best = {std::move(names), attribute};
    best_score = std::max(best_score, score);
  }
  return best;
}

// Refuses two vertices with one target, which is below `size`.
template <class Targets>
void require_distinct_vertices(const ListedGraph& graph, const VertexNames& names, const Targets& targets,
                               std::size_t size) {
  std::vector<std::string_view> taken_by(size);
  for (VariableId v = 0; v < names.size(); ++v) {
    if (const auto other = std::exchange(taken_by[targets[v]], names[v]); !other.empty())
      graph.refuse(graph.lines[v], fmt::format("two vertices are named {} and {}, which is one variable; "
                                               "rename one, or spell them alike if they are one vertex",
                                               quote(other), quote(names[v])));
  }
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

// An edge list cannot show isolated vertices, so columns that the user chose are vertices too.
Structure bind_by_name(const ListedGraph& graph, const VertexNames& names, const Header& header) {
  std::vector<ColumnId> columns;
  for (VariableId v = 0; v < names.size(); ++v) {
    const auto column = header.find_variable(names[v]);
    columns.push_back(column ? *column : header.variable(names[v], graph.place(graph.lines[v])));
  }
  require_distinct_vertices(graph, names, columns, header.names().size());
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
  const auto [names, attribute] = choose_names(graph, &header);
  const auto numbers = vertex_numbers(names, true);
  const bool by_number =
      numbers &&
      (base || !std::ranges::all_of(names, [&](auto name) { return header.find(name).has_value(); }));
  Structure structure =
      by_number ? bind_by_number(graph, *numbers, header, base) : bind_by_name(graph, names, header);
  if (by_number) require_distinct_vertices(graph, names, *numbers, structure.columns.size() + 1);
  if (!attribute.empty() && names != names_by(graph, "", &header))
    structure.notes.push_back(
        fmt::format("The graph's vertices were named by their attribute {}.", quote(attribute)));
  return structure;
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
  const VertexNames names = choose_names(graph, nullptr).first;
  if (const auto numbers = vertex_numbers(names, false)) {
    const std::size_t first = std::min<std::size_t>(std::ranges::min(*numbers), 1);
    std::vector<std::string> all = numbered_names(graph, first, std::ranges::max(*numbers));
    require_distinct_vertices(graph, names, *numbers, all.size() + 1);
    return {std::move(all), renumbered_edges(graph, [&](VariableId v) { return (*numbers)[v] - first; })};
  }
  StringPool distinct;
  for (VariableId v = 0; v < names.size(); ++v) {
    if (names[v].empty() || !distinct.add(names[v]).second)
      graph.refuse(graph.lines[v], "give each vertex a name of its own");
  }
  return {{names.begin(), names.end()}, std::move(graph.edges)};
}

}  // namespace hopfit
