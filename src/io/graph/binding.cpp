#include <algorithm>
#include <cmath>
#include <utility>

#include "io/file/text_input.hpp"
#include "io/graph/graph_file.hpp"
#include "model/limits.hpp"
#include "text/numbers.hpp"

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

// Each vertex's label, or else its key.
VertexNames names_by(const ListedGraph& graph, std::span<const std::string> labels) {
  VertexNames names(graph.keys.size());
  for (VariableId v = 0; v < names.size(); ++v)
    names[v] = v < labels.size() && !labels[v].empty() ? std::string_view(labels[v]) : graph.keys[v];
  return names;
}

// Counts the columns that the names find. A label that is only a caption gives way to a key that finds one.
std::size_t match_names(const ListedGraph& graph, const Header& header, VertexNames& names) {
  std::vector<bool> is_found(header.names().size());
  for (VariableId v = 0; v < names.size(); ++v) {
    auto column = header.find(names[v]);
    if (!column && !parse_number(graph.keys[v]) && header.find(graph.keys[v]))
      column = header.find(names[v] = graph.keys[v]);
    if (column) is_found[*column] = true;
  }
  return std::ranges::count(is_found, true);
}

// Numbers, coordinates and colours such as #ff0000 are no words.
bool are_distinct_words(std::span<const std::string> labels) {
  StringPool seen;
  return std::ranges::all_of(
      labels, [&](const std::string& label) { return label >= ":" && seen.add(label).second; });
}

// The names that find a column for every vertex, or else the best words, and their attribute, if any. An
// unusual attribute holds names if one of its words is a column, or if all differ and no base was given.
std::pair<VertexNames, std::string> choose_names(const ListedGraph& graph, const Header* header,
                                                 bool has_base) {
  const auto is_column = [&](const std::string& label) {
    return header != nullptr && !parse_number(label) && header->find(label);
  };
  std::vector<std::string> attributes{"name", "label", "id", ""};
  const std::size_t usual = attributes.size();
  for (const auto& [attribute, labels] : graph.labels) attributes.push_back(attribute);
  std::pair<VertexNames, std::string> best;
  for (std::size_t i = 0, best_score = 0; i < attributes.size() && best_score < SIZE_MAX; ++i) {
    std::span<const std::string> labels;
    if (graph.labels.contains(attributes[i])) labels = graph.labels.at(attributes[i]);
    if (labels.empty() != attributes[i].empty()) continue;
    if (i >= usual && std::ranges::none_of(labels, is_column) &&
        (has_base || labels.size() < graph.keys.size() || !are_distinct_words(labels)))
      continue;
    VertexNames names = names_by(graph, labels);
    if (graph.labels.empty()) return {std::move(names), ""};
    const std::size_t found = header == nullptr ? 0 : match_names(graph, *header, names);
    const std::size_t score = found == names.size() ? SIZE_MAX : vertex_numbers(names, true) ? 1 : 2 + found;
    if (score > best_score) best = {std::move(names), attributes[i]};
    best_score = std::max(best_score, score);
  }
  return best;
}

// The edges between each vertex's target, which is below `size`.
template <class Target>
Generators bound_edges(const ListedGraph& graph, const VertexNames& names, std::size_t size,
                       const Target& target) {
  std::vector<const std::string_view*> taken_by(size);
  for (VariableId v = 0; v < names.size(); ++v) {
    if (const std::string_view* other = std::exchange(taken_by[target(v)], &names[v]))
      graph.refuse(graph.lines[v],
                   "two vertices, {} and {}, are one variable; rename one, or spell them alike",
                   quote(*other), quote(names[v]));
  }
  Generators edges;
  for (std::size_t e = 0; e < graph.edges.size(); ++e) {
    for (const VariableId v : graph.edges[e]) edges.add(static_cast<VariableId>(target(v)));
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
  Ragged<ColumnId> generators =
      bound_edges(graph, names, header.names().size(), [&](VariableId v) { return columns[v]; });
  for (const ColumnId c : columns) generators.push_back({c});
  if (header.is_selection()) {
    for (const ColumnId c : header.offered()) generators.push_back({c});
  }
  return structure_of(generators, header);
}

Structure bind_by_number(const ListedGraph& graph, const VertexNames& names, const VertexNumbers& numbers,
                         const Header& header, std::optional<int> base) {
  const std::vector<ColumnId> columns = header.offered();
  const auto [least, most] = std::ranges::minmax(numbers);
  if (!base && least > 0 && most < columns.size())
    reject(
        "{}: the vertices run from {} to {} and the data has {} variables, so it is ambiguous whether the "
        "numbering is 0-based or 1-based; give --graph-base 0 or --graph-base 1, or use the columns' names",
        graph.file, least, most, columns.size());
  const std::size_t first = base.value_or(least == 0 ? 0 : 1);
  for (VariableId v = 0; v < numbers.size(); ++v) {
    if (numbers[v] >= first && numbers[v] - first < columns.size()) continue;
    graph.refuse(graph.lines[v],
                 "there is no vertex {}, since {} has {} variables, numbered from {}; correct the graph, or "
                 "use the columns' names",
                 numbers[v], header.file(), columns.size(), first);
  }
  const std::string note =
      fmt::format("The graph's vertices are the data's variables in order; vertex {} is {}.", first,
                  quote(header.names()[columns[0]]));
  return {columns,
          bound_edges(graph, names, columns.size(), [&](VariableId v) { return numbers[v] - first; }),
          false,
          {note}};
}

Structure bind_vertices(const ListedGraph& graph, const Header& header, std::optional<int> base) {
  if (graph.size && graph.size != header.offered().size())
    reject(
        "{} has {} vertices without names, and {} has {} variables; choose the vertices' columns with "
        "--columns or --drop",
        graph.file, *graph.size, header.file(), header.offered().size());
  if (graph.size) return {header.offered(), graph.edges, false, {}};
  const auto [names, attribute] = choose_names(graph, &header, base.has_value());
  const auto numbers = vertex_numbers(names, true);
  const auto is_column = [&](std::string_view name) { return header.find(name).has_value(); };
  if (!numbers && std::ranges::none_of(names, is_column) &&
      vertex_numbers(choose_names(graph, &header, true).first, true))
    header.variable(names[0],
                    fmt::format("{} (attribute {}; if it holds no names, remove it or give --graph-base)",
                                graph.place(graph.lines[0]), quote(attribute)));
  Structure structure = numbers && (base || !std::ranges::all_of(names, is_column))
                            ? bind_by_number(graph, names, *numbers, header, base)
                            : bind_by_name(graph, names, header);
  if (!attribute.empty() && names != names_by(graph, {}))
    structure.notes.push_back("The graph's vertices were named by their attribute " + quote(attribute) + ".");
  return structure;
}

std::vector<std::string> numbered_names(const ListedGraph& graph, std::size_t first, std::size_t last) {
  if (last > kMaxUnlistedVertices)
    reject("{}: the limit is {} numbered vertices", graph.file, kMaxUnlistedVertices);
  std::vector<std::string> names;
  for (std::size_t number = first; number <= last; ++number) names.push_back(std::to_string(number));
  return names;
}

}  // namespace

Structure bind_graph(const ListedGraph& graph, const Header& header, std::optional<int> base) {
  if (base && *base != 0 && *base != 1) reject("--graph-base must be 0 or 1");
  Structure structure = bind_vertices(graph, header, base);
  structure.notes.insert(structure.notes.end(), graph.notes.begin(), graph.notes.end());
  return structure;
}

NamedGraph read_graph(const std::string& path) {
  ListedGraph graph = parse_graph(read_text(path), path, nullptr);
  if (graph.size) return {numbered_names(graph, 1, *graph.size), std::move(graph.edges)};
  const VertexNames names = choose_names(graph, nullptr, false).first;
  if (const auto numbers = vertex_numbers(names, false)) {
    const std::size_t first = std::min<std::size_t>(std::ranges::min(*numbers), 1);
    std::vector<std::string> all = numbered_names(graph, first, std::ranges::max(*numbers));
    Generators edges =
        bound_edges(graph, names, all.size(), [&](VariableId v) { return (*numbers)[v] - first; });
    return {std::move(all), std::move(edges)};
  }
  StringPool distinct;
  for (VariableId v = 0; v < names.size(); ++v) {
    if (names[v].empty() || !distinct.add(names[v]).second)
      graph.refuse(graph.lines[v], "give each vertex a name of its own");
  }
  return {{names.begin(), names.end()}, std::move(graph.edges)};
}

}  // namespace hopfit
