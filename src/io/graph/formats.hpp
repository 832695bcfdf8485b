#pragma once

#include <deque>
#include <string_view>

#include "io/graph/graph_file.hpp"

// One reader for each graph format. Each adds to a graph that knows only its file's name.
namespace hopfit {

/// A number, or true or false.
std::optional<double> parse_weight(std::string_view text);

/// These two give false for a text that does not open as their format does.
bool parse_dot(std::string_view text, ListedGraph& graph);
bool parse_gml(std::string_view text, ListedGraph& graph);
void parse_graphml(std::string_view text, ListedGraph& graph);
void parse_matrix_market(std::string_view text, ListedGraph& graph);
/// METIS files have no mark of their own. Unless `certain`, a text that is not one gives false.
bool parse_metis(std::string_view text, bool certain, ListedGraph& graph);
/// An edge list or an adjacency matrix.
void parse_graph_table(std::string_view text, const Header* header, ListedGraph& graph);

/// The cells of one of those, without blank lines and comments.
struct GraphTable {
  char delimiter = ' ';
  Ragged<std::string_view> rows;  ///< without their last empty cells
  std::vector<std::size_t> lines;
  std::vector<std::string_view> attributes;  ///< what networkx writes after a row's cells, up to the last
  std::deque<std::string> undoubled;
  std::size_t first_wide = 0;  ///< the first row with two cells or more; those above may be titles
};

/// False if the table is not a square matrix of numbers, with or without names.
bool read_adjacency_matrix(const GraphTable& table, const Header* header, ListedGraph& graph);
void read_edge_list(const GraphTable& table, const Header* header, ListedGraph& graph);

}  // namespace hopfit
