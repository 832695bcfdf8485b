#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/graph/formats.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"

namespace hopfit {
namespace {

class EdgeListReader {
 public:
  EdgeListReader(const GraphTable& table, const Header* header, ListedGraph& graph)
      : table_(table), header_(header), graph_(graph) {}

  void read() {
    for (std::size_t row = read_header(); row < table_.rows.size(); ++row) {
      line_ = table_.lines[row];
      read_row(table_.rows[row], row < table_.attributes.size() ? table_.attributes[row] : "");
    }
    if (!headings_.empty() && graph_.edges.empty())
      graph_.refuse(table_.lines[table_.first_wide], "no edge follows this header; give two vertices a line");
  }

 private:
  using Cells = std::span<const std::string_view>;

  bool is_column(std::string_view name) const { return header_ != nullptr && header_->find(name); }
  static bool is_vertex_number(std::string_view cell) { return parse_number(cell).has_value(); }

  // The columns of an edge's two ends, if the cells name them.
  static std::optional<std::pair<std::size_t, std::size_t>> find_ends(Cells cells) {
    const auto find = [&](std::initializer_list<std::string_view> words) -> std::size_t {
      return std::ranges::find_first_of(cells, words, {}, fold_case) - cells.begin();
    };
    const std::pair ends(find({"from", "source", "node1", "var1", "v1"}),
                         find({"to", "target", "node2", "var2", "v2"}));
    return std::max(ends.first, ends.second) < cells.size() ? std::optional(ends) : std::nullopt;
  }

  bool is_header(Cells cells, Cells next) const {
    if (cells[0].empty()) return true;  // the corner above an index
    if (is_vertex_number(cells[0]) || is_vertex_number(cells[1])) return false;
    const auto is_known = [&](std::string_view cell) { return is_column(cell); };
    const auto is_position = [&](auto cell) { return is_vertex_number(cell) && !is_column(cell); };
    if (next.size() > 1 && is_position(next[0]) && (is_position(next[1]) || next.size() == cells.size() + 1))
      return true;
    if (is_column(cells[0]) && is_column(cells[1])) return false;
    return find_ends(cells) || (table_.delimiter != ' ' && std::ranges::none_of(cells, is_known) &&
                                std::ranges::any_of(next, is_known));
  }

  // Returns the first row of edges.
  std::size_t read_header() {
    const std::size_t row = table_.first_wide;
    const Cells next = row + 1 < table_.rows.size() ? table_.rows[row + 1] : Cells();
    if (row == table_.rows.size() || !is_header(table_.rows[row], next)) return 0;
    const Cells cells = table_.rows[row];
    if (next.size() == cells.size() + 1 && parse_whole(next[0]) && !cells[0].empty() &&
        (next[0] == "1" || !is_vertex_number(next[1])))
      headings_.emplace_back();  // R's write.table leaves out the corner
    headings_.insert(headings_.end(), cells.begin(), cells.end());
    const auto ends = find_ends(headings_);
    std::tie(from_, to_) = ends.value_or(headings_[0].empty() ? std::pair(1, 2) : std::pair(0, 1));
    if (ends && fold_case(headings_[from_]) != "v1") return row + 1;
    // A damaged matrix's first two columns of zeros and ones would pass for numbered vertices.
    if (headings_.size() > to_ + 2 ||
        std::ranges::count_if(cells, [&](auto cell) { return is_column(cell); }) > 2)
      graph_.refuse(table_.lines[row],
                    "this is neither an adjacency matrix, which has only numbers in as many rows as it has "
                    "names, nor an edge list, whose header names the columns from and to");
    graph_.notes.push_back(
        fmt::format("Line {} of the graph file was taken as a header.", table_.lines[row]));
    return row + 1;
  }

  void read_row(Cells cells, std::string_view attributes) {
    if (from_ >= cells.size() || cells[from_].empty()) graph_.refuse(line_, "this edge has no first vertex");
    const std::vector<std::string> joined = join_names(cells);
    const std::vector<std::string_view> views(joined.begin(), joined.end());
    if (!views.empty()) cells = views;
    const VariableId from = graph_.vertex(cells[from_], line_);
    if (to_ >= cells.size() || cells[to_].empty()) return;  // an isolated vertex
    if (headings_.empty()) check_extra_cells(cells);
    graph_.edges.push_back({from, graph_.vertex(cells[to_], line_)});
    for (std::size_t c = 0; c < cells.size(); ++c) {
      if (c != from_ && c != to_)
        graph_.describe_edge(c < headings_.size() ? headings_[c] : "weight", cells[c]);
    }
    read_attributes(attributes);
  }

  // A Python dictionary, such as {'weight': 2, 'r': np.float64(0.0)}.
  void read_attributes(std::string_view text) {
    for (auto at = text.find("': "); at != std::string_view::npos; at = text.find("': ", at + 1)) {
      const std::string_view name = text.substr(0, at),
                             value = text.substr(at + 3, text.find_first_of(",)}", at) - at - 3);
      graph_.describe_edge(name.substr(name.rfind('\'') + 1), value.substr(value.find('(') + 1));
    }
  }

  // Adjacency lists and model files also have several vertices a line, and reading two would lose the rest.
  void check_extra_cells(Cells cells) {
    if (width_ == 0) width_ = cells.size();
    const bool is_weight = cells.size() == 3 && parse_weight(cells[2]);
    const bool is_ragged = cells.size() != width_ && is_vertex_number(cells[0]) && is_vertex_number(cells[1]);
    if ((cells.size() == 2 || is_weight) && !is_ragged) return;
    graph_.refuse(
        line_,
        "an edge list has two vertices on every line, and perhaps a weight; put quotes around names with "
        "spaces, name other columns in a header (from,to,...), or give larger terms to --model");
  }

  static bool may_have_spaces(const std::string& name) {
    return std::ranges::any_of(name, [](unsigned char byte) { return byte <= ' ' || byte > '~'; });
  }

  static std::string join_words(Cells words) { return fmt::to_string(fmt::join(words, " ")); }

  // networkx and igraph leave such names unquoted, so only the data's columns can tell where one ends.
  std::vector<std::string> join_names(Cells words) const {
    constexpr std::size_t kMostWords = 40;
    if (!may_join_ || !headings_.empty() || words.size() > kMostWords) return {};
    if (words.size() == 2 && is_column(words[0]) == is_column(words[1]) &&
        (is_column(words[0]) || is_vertex_number(words[0])))
      return {};
    std::vector<std::string> cells;
    for (const std::size_t end : {words.size() - 1, words.size()}) {
      for (std::size_t cut = 1; cut < end && (end == words.size() || is_vertex_number(words.back())); ++cut) {
        const std::string from = join_words(words.first(cut)), to = join_words(words.subspan(cut, end - cut));
        if (!is_column(from) || !is_column(to)) continue;
        if (!cells.empty())
          graph_.refuse(line_, "this line splits into two names in several ways; put a comma between them");
        cells = {from, to};
        if (end < words.size()) cells.emplace_back(words.back());
      }
    }
    return cells.empty() && is_column(join_words(words)) ? std::vector{join_words(words)} : cells;
  }

  const GraphTable& table_;
  const Header* header_;
  ListedGraph& graph_;
  bool may_join_ =
      table_.delimiter == ' ' && header_ != nullptr && std::ranges::any_of(header_->names(), may_have_spaces);
  std::vector<std::string_view> headings_;
  std::size_t from_ = 0, to_ = 1, width_ = 0, line_ = 0;
};

}  // namespace

void read_edge_list(const GraphTable& table, const Header* header, ListedGraph& graph) {
  EdgeListReader(table, header, graph).read();
}

}  // namespace hopfit
