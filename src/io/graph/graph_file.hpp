#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/header.hpp"
#include "io/terms/structure.hpp"
#include "text/string_pool.hpp"
#include "text/wording.hpp"

// Graph files: edge lists, adjacency matrices, GraphML, DOT, GML, Matrix Market and METIS. Throws InputError.
namespace hopfit {

/// A graph as its file lists it.
struct ListedGraph {
  std::string file;
  StringPool keys;  ///< what the edges call each vertex
  std::vector<bool> is_declared;
  std::vector<std::size_t> lines;  ///< where each key first came
  Ragged<VariableId> edges;
  std::optional<std::size_t> size;  ///< in formats without names, where the edges hold positions from 0
  /// By attribute, in lower case: the vertices' values, any of which may be their names.
  std::map<std::string, std::vector<std::string>> labels;
  struct EdgeNumbers {
    std::size_t given = 0;
    std::vector<std::size_t> zeros;  ///< the edges for which it is 0
  };
  std::map<std::string, EdgeNumbers, std::less<>> numbers;  ///< by attribute, any of which may be the weight
  std::vector<std::string> notes;

  VariableId vertex(std::string_view key, std::size_t line);
  /// For formats that list each vertex once, apart from the edges.
  VariableId declare_vertex(std::string_view key, std::size_t line);
  void describe_vertex(VariableId v, std::string_view attribute, std::string_view value);
  /// Describes the edge that was added last.
  void describe_edge(std::string_view attribute, std::string_view value);
  std::string place(std::size_t line) const { return fmt::format("{}, line {}", file, line); }
  template <class... Parts>
  [[noreturn]] void refuse(std::size_t line, fmt::format_string<const Parts&...> fault,
                           const Parts&... parts) const {
    reject("{}: {}", place(line), fmt::format(fault, parts...));
  }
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
