#include <fmt/core.h>

#include <algorithm>

#include "io/graph/graph_table.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"

namespace hopfit {
namespace {

class EdgeListReader {
 public:
  EdgeListReader(const GraphTable& table, const Header* header, ListedGraph& graph)
      : table_(table), header_(header), graph_(graph) {}

  void read() {
    for (std::size_t row = read_header(); row < table_.rows.size(); ++row) {
      line_ = table_.lines[row];
      read_row(table_.rows[row]);
    }
    if (has_header_ && graph_.edges.empty())
      graph_.refuse(table_.lines[table_.first_wide], "no edge follows this header; give two vertices a line");
    if (zero_weights_ > 0) {
      graph_.notes.push_back(fmt::format("{} edges of weight 0 were left out of the graph.", zero_weights_));
    }
  }

 private:
  using Cells = std::span<const std::string_view>;

  bool is_column(std::string_view name) const { return header_ != nullptr && header_->find(name); }
  static bool is_vertex_number(std::string_view cell) { return parse_number(cell).has_value(); }

  static std::optional<std::size_t> find_heading(Cells cells, std::initializer_list<std::string_view> words) {
    const auto cell = std::ranges::find_first_of(cells, words, {}, fold_case);
    return cell == cells.end() ? std::nullopt : std::optional<std::size_t>(cell - cells.begin());
  }

  bool is_header(std::size_t row) const {
    const Cells cells = table_.rows[row];
    if (cells[0].empty()) return true;  // the corner above an index
    if (is_vertex_number(cells[0]) || is_vertex_number(cells[1])) return false;
    const bool has_more = row + 1 < table_.rows.size() && table_.rows[row + 1].size() > 1;
    const Cells next = has_more ? table_.rows[row + 1].first(2) : Cells();
    const auto is_position = [&](std::string_view cell) {
      return is_vertex_number(cell) && !is_column(cell);
    };
    if (has_more && std::ranges::all_of(next, is_position)) return true;
    if (is_column(cells[0]) && is_column(cells[1])) return false;
    if (find_heading(cells, {"from", "source", "node1", "var1"}) &&
        find_heading(cells, {"to", "target", "node2", "var2"})) {
      return true;
    }
    const auto is_known = [&](std::string_view cell) { return is_column(cell); };
    return table_.delimiter != ' ' && std::ranges::none_of(cells, is_known) &&
           std::ranges::any_of(next, is_known);
  }

  // Returns the first row of edges.
  std::size_t read_header() {
    const std::size_t row = table_.first_wide;
    if (row == table_.rows.size() || !is_header(row)) return 0;
    const Cells cells = table_.rows[row];
    const bool omits_index = row + 1 < table_.rows.size() &&
                             table_.rows[row + 1].size() == cells.size() + 1 &&
                             table_.rows[row + 1][0] == "1";  // as R's write.table does
    const auto from = find_heading(cells, {"from", "source"});
    const auto to = find_heading(cells, {"to", "target"});
    const std::size_t shift = omits_index ? 1 : 0;
    from_ = shift + (from && to ? *from : cells[0].empty() ? 1 : 0);
    to_ = from && to ? shift + *to : from_ + 1;
    weight_ = find_heading(cells, {"weight", "value"});
    if (weight_) *weight_ += shift;
    has_header_ = true;
    if (!from || !to) {
      refuse_damaged_matrix(row);
      graph_.notes.push_back(
          fmt::format("Line {} of the graph file was taken as a header.", table_.lines[row]));
    }
    return row + 1;
  }

  // Its first two columns of zeros and ones would pass for numbered vertices.
  void refuse_damaged_matrix(std::size_t header_row) const {
    const Cells cells = table_.rows[header_row];
    const bool names_columns =
        std::ranges::count_if(cells, [&](std::string_view cell) { return is_column(cell); }) > 2;
    if (!names_columns && cells.size() <= to_ + 2) return;
    graph_.refuse(
        table_.lines[header_row],
        "this is neither an adjacency matrix, which has only numbers in as many rows as it has names, nor "
        "an edge list, whose header names the columns from and to");
  }

  void read_row(Cells cells) {
    if (from_ >= cells.size() || cells[from_].empty()) graph_.refuse(line_, "this edge has no first vertex");
    if (table_.delimiter == ' ' && !has_header_ && read_names_with_spaces(cells)) return;
    const VariableId from = graph_.vertex(cells[from_], line_);
    if (to_ >= cells.size() || cells[to_].empty()) return;  // an isolated vertex
    if (!has_header_) check_extra_cells(cells);
    add_edge(from, graph_.vertex(cells[to_], line_),
             weight_ && *weight_ < cells.size() ? cells[*weight_] : "");
  }

  void add_edge(VariableId from, VariableId to, std::string_view weight) {
    if (!weight.empty() && parse_decimal(weight, ';') == 0) {
      ++zero_weights_;
    } else {
      graph_.edges.push_back({from, to});
    }
  }

  // Adjacency lists and model files also have several vertices a line, and reading two would lose the rest.
  void check_extra_cells(Cells cells) {
    if (width_ == 0) width_ = cells.size();
    const bool is_weight = cells.size() == 3 && parse_decimal(cells[2], ';');
    const bool is_numbered = is_vertex_number(cells[0]) && is_vertex_number(cells[1]);
    if ((cells.size() == 2 || is_weight) && (!is_numbered || cells.size() == width_)) return;
    graph_.refuse(
        line_,
        "an edge list has two vertices on every line, and perhaps a weight; put quotes around names with "
        "spaces, name other columns in a header (from,to,...), or give larger terms to --model");
  }

  static std::string join_words(Cells words) {
    std::string name;
    for (const std::string_view word : words) name.append(name.empty() ? "" : " ").append(word);
    return name;
  }

  // networkx and igraph leave such names unquoted, so only the data's columns can tell where one ends.
  bool read_names_with_spaces(Cells words) {
    constexpr std::size_t kMostWords = 40;
    if (header_ == nullptr || words.size() < 2 || words.size() > kMostWords) return false;
    if (words.size() == 2 && is_column(words[0]) == is_column(words[1]) &&
        (is_column(words[0]) || is_vertex_number(words[0])))
      return false;
    std::vector<std::pair<std::size_t, std::size_t>> readings;  // where each of the two names ends
    for (std::size_t end = words.size() - (is_vertex_number(words.back()) ? 1 : 0); end <= words.size();
         ++end) {
      for (std::size_t cut = 1; cut < end; ++cut) {
        if (is_column(join_words(words.first(cut))) && is_column(join_words(words.subspan(cut, end - cut)))) {
          readings.emplace_back(cut, end);
        }
      }
    }
    if (readings.size() > 1) {
      graph_.refuse(line_,
                    "this line can be split into two names in several ways; put a comma between the names");
    }
    if (readings.empty()) return read_lone_name(words);
    const auto [cut, end] = readings[0];
    if (cut == 1 && end == 2) return false;
    const VariableId from = graph_.vertex(join_words(words.first(cut)), line_);
    add_edge(from, graph_.vertex(join_words(words.subspan(cut, end - cut)), line_),
             end < words.size() ? words.back() : "");
    return true;
  }

  bool read_lone_name(Cells words) {
    if (!is_column(join_words(words))) return false;
    graph_.vertex(join_words(words), line_);
    return true;
  }

  const GraphTable& table_;
  const Header* header_;
  ListedGraph& graph_;
  bool has_header_ = false;
  std::size_t from_ = 0;
  std::size_t to_ = 1;
  std::optional<std::size_t> weight_ = 2;
  std::size_t width_ = 0;
  std::size_t line_ = 0;
  std::size_t zero_weights_ = 0;
};

}  // namespace

void read_edge_list(const GraphTable& table, const Header* header, ListedGraph& graph) {
  EdgeListReader(table, header, graph).read();
}

}  // namespace hopfit
