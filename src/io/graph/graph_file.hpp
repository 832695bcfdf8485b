#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/dataset/header.hpp"
#include "io/string_pool.hpp"
#include "io/terms/structure.hpp"

// Graph files: edge lists, adjacency matrices, GraphML, DOT, GML, Matrix Market and METIS. Throws InputError.
namespace hopfit {

/// A graph as its file lists it.
struct ListedGraph {
  std::string file;
  StringPool keys;                  ///< what the edges call each vertex
  std::vector<std::string> labels;  ///< for each key, a name given apart from it, or nothing
  std::vector<std::size_t> lines;   ///< where each key first came
  Ragged<VariableId> edges;
  std::optional<std::size_t> size;  ///< in formats without names, where the edges hold positions from 0
  std::vector<std::string> notes;

  VariableId vertex(std::string_view key, std::size_t line);
  std::string_view name(VariableId v) const { return labels[v].empty() ? keys[v] : labels[v]; }
  std::string place(std::size_t line) const;
  [[noreturn]] void refuse(std::size_t line, std::string_view fault) const;
};

/// Recognises the format by the content. A data file's `header`, if there is one, settles what an edge list
/// leaves open: whether it has a header line, and where a name with spaces ends.
ListedGraph parse_graph(std::string_view text, const std::string& file, const Header* header);

/// Finds the vertices among the columns, by name or else by position. `base` is the first vertex's number.
Structure bind_graph(const ListedGraph& graph, const Header& header, std::optional<int> base);

/// A graph with no data to go with it.
/// Numbered vertices are named by their numbers, in order and without gaps.
struct NamedGraph {
  std::vector<std::string> names;
  Generators edges;
};
NamedGraph read_graph(const std::string& path);

}  // namespace hopfit
