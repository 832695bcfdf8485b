#include <algorithm>
#include <map>

#include "io/graph/formats.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"

namespace hopfit {
namespace {

using MatrixRow = std::span<const std::string_view>;

std::optional<double> matrix_entry(std::string_view cell) {
  if (const auto value = parse_weight(cell)) return value;
  return cell.empty() || fold_case(cell) == "na" || fold_case(cell) == "nan" ? std::optional(0.0)
                                                                             : std::nullopt;
}

// The square of entries in the table's last rows.
class Square {
 public:
  Square(const GraphTable& table, std::size_t first_row, std::size_t first_column)
      : table_(table), first_row_(first_row), first_column_(first_column) {}

  std::size_t size() const { return table_.rows.size() - first_row_; }
  MatrixRow row(std::size_t i) const { return table_.rows[first_row_ + i]; }
  std::size_t line(std::size_t i) const { return table_.lines[first_row_ + i]; }
  std::optional<double> at(std::size_t i, std::size_t j) const {
    return first_column_ + j < row(i).size() ? matrix_entry(row(i)[first_column_ + j]) : 0;
  }

  template <class Test>
  bool all(const Test& test) const {
    for (std::size_t i = 0; i < size(); ++i) {
      if (row(i).size() > first_column_ + size()) return false;
      for (std::size_t j = 0; j < size(); ++j) {
        if (!test(i, j)) return false;
      }
    }
    return true;
  }
  bool is_numeric() const {
    return all([&](std::size_t i, std::size_t j) { return at(i, j).has_value(); });
  }
  /// Two or three numbers on each of as many lines could also be edges, so more evidence is needed.
  bool is_plainly_a_matrix() const {
    if (size() > 3) return true;
    return all([&](std::size_t i, std::size_t j) { return at(i, j) == 0 || at(i, j) == 1; }) ||
           (size() == 3 && all([&](std::size_t i, std::size_t j) { return at(i, j) == at(j, i); }));
  }

  void add_edges(std::span<const VariableId> vertex_of_row, ListedGraph& graph) const {
    for (VariableId i = 0; i < size(); ++i) {
      for (VariableId j = 0; j < size(); ++j) {
        if (at(i, j) != 0) graph.edges.push_back({vertex_of_row.empty() ? i : vertex_of_row[i], j});
      }
    }
  }

 private:
  const GraphTable& table_;
  std::size_t first_row_, first_column_;
};

// The names that R and pandas make up: V1, V2, ... or 0, 1, ...
bool are_made_up(MatrixRow names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] != fmt::format("V{}", i + 1) && names[i] != std::to_string(i)) return false;
  }
  return true;
}

// The vertex of each row, if the rows' names are the columns' in some order.
std::vector<VariableId> match_row_names(const Square& square, MatrixRow names) {
  std::map<std::string, VariableId> by_key;
  for (VariableId v = 0; v < names.size(); ++v) by_key.emplace(loose_key(names[v]), v);
  std::vector<VariableId> vertices;
  for (VariableId i = 0; i < square.size(); ++i) {
    const auto match = by_key.find(loose_key(square.row(i)[0]));
    if (match == by_key.end()) return {};
    vertices.push_back(names[i] == square.row(i)[0] ? i : match->second);
  }
  return vertices;
}

bool read_named_matrix(const GraphTable& table, const Header* header, ListedGraph& graph) {
  const std::size_t size = table.rows.size() - table.first_wide - 1;
  MatrixRow names = table.rows[table.first_wide];
  if (size < 2 || (names.size() != size && names.size() != size + 1)) return false;
  const bool has_corner = names.size() > size;
  const bool has_row_names = has_corner || table.rows[table.first_wide + 1].size() > size;
  const Square square(table, table.first_wide + 1, has_row_names ? 1 : 0);
  const bool is_marked = names[0].empty() || !parse_number(names[0]);
  if (!square.is_numeric() || (size <= 3 && !is_marked)) return false;
  names = names.last(size);
  const auto rows = has_row_names ? match_row_names(square, names) : std::vector<VariableId>();
  const auto is_column = [&](std::string_view name) { return header != nullptr && header->find(name); };
  const bool are_columns = std::ranges::all_of(names, is_column);
  if (rows.empty() && !(square.is_plainly_a_matrix() && (size > 3 || are_columns || are_made_up(names))))
    return false;
  if (has_row_names && rows.empty() && !parse_number(square.row(0)[0]))
    graph.refuse(square.line(0), "the rows of an adjacency matrix must have the same names as its columns");
  if (header != nullptr && !are_columns && are_made_up(names)) {
    graph.size = size;
  } else {
    for (const std::string_view name : names) graph.vertex(name, table.lines[table.first_wide]);
    if (graph.keys.size() != size)
      graph.refuse(table.lines[table.first_wide], "a name is repeated; rename one");
  }
  square.add_edges(rows, graph);
  return true;
}

}  // namespace

bool read_adjacency_matrix(const GraphTable& table, const Header* header, ListedGraph& graph) {
  if (table.first_wide == table.rows.size()) return false;
  const Square bare(table, table.first_wide, 0);
  const bool is_full = bare.row(0).size() == bare.size() && bare.row(bare.size() - 1).size() == bare.size();
  if (!is_full || bare.row(0)[0].empty() || !bare.is_numeric() || !bare.is_plainly_a_matrix())
    return read_named_matrix(table, header, graph);
  graph.size = bare.size();
  bare.add_edges({}, graph);
  return true;
}

}  // namespace hopfit
