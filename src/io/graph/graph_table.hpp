#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/graph/graph_file.hpp"

namespace hopfit {

/// The cells of an edge list or adjacency matrix, without blank lines and comments.
struct GraphTable {
  char delimiter = ' ';
  Ragged<std::string_view> rows;  ///< without their last empty cells
  std::vector<std::size_t> lines;
  std::deque<std::string> undoubled;
  std::size_t first_wide = 0;  ///< the first row with two cells or more; those above may be titles
};

/// False if the table is not a square matrix of numbers, with or without names.
bool read_adjacency_matrix(const GraphTable& table, const Header* header, ListedGraph& graph);
void read_edge_list(const GraphTable& table, const Header* header, ListedGraph& graph);

}  // namespace hopfit
