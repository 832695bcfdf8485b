#pragma once

#include <string_view>

#include "io/graph/graph_file.hpp"

// One reader for each graph format. Each adds to a graph that knows only its file's name.
namespace hopfit {

bool is_dot(std::string_view text);
bool is_gml(std::string_view text);

void parse_dot(std::string_view text, ListedGraph& graph);
void parse_gml(std::string_view text, ListedGraph& graph);
void parse_graphml(std::string_view text, ListedGraph& graph);
void parse_matrix_market(std::string_view text, ListedGraph& graph);
/// METIS files have no mark of their own. Unless `certain`, a text that is not one gives false.
bool parse_metis(std::string_view text, bool certain, ListedGraph& graph);
/// An edge list or an adjacency matrix.
void parse_graph_table(std::string_view text, const Header* header, ListedGraph& graph);

}  // namespace hopfit
