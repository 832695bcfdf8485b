#include <algorithm>

#include "io/graph/formats.hpp"
#include "text/csv_record.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"

// Matrix Market and METIS. The sizes that their headers claim are only compared with what follows.
namespace hopfit {
namespace {

// Lines of words, without those that start with %.
class NumberLines {
 public:
  NumberLines(std::string_view text, const ListedGraph& graph) : rest_(text), graph_(graph) {}

  bool next() {
    while (!rest_.empty()) {
      const std::string_view text = take_line(rest_);
      ++line_;
      if (trim(text).starts_with('%')) continue;
      if (split_record(text, true, ' ', record_).outcome != Split::kRecord) refuse("expected numbers");
      record_.cells.resize(record_.extent());
      return true;
    }
    record_.cells.clear();
    return false;
  }
  bool next_filled() {
    while (next() && size() == 0) {
    }
    return size() > 0;
  }

  std::size_t size() const { return record_.cells.size(); }
  std::size_t whole(std::size_t word) const {
    const auto value = word < size() ? parse_whole(record_.cells[word]) : std::nullopt;
    if (!value) refuse(fmt::format("expected a whole number in column {}", word + 1));
    return *value;
  }
  /// The vertex with this number from 1.
  VariableId vertex(std::size_t word, std::size_t vertices) const {
    const std::size_t number = whole(word);
    if (number == 0 || number > vertices || number > ~VariableId{0}) {
      refuse(fmt::format("there is no vertex {}; this format numbers them from 1 to {}", number, vertices));
    }
    return static_cast<VariableId>(number - 1);
  }
  bool has_nonzero_from(std::size_t word) const {
    return std::ranges::any_of(std::span(record_.cells).subspan(word), [&](std::string_view cell) {
      const auto value = parse_number(cell);
      if (!value) refuse(fmt::format("{} is not a number", quote(cell)));
      return *value != 0;
    });
  }
  [[noreturn]] void refuse(std::string_view fault) const {
    graph_.refuse(std::max<std::size_t>(line_, 1), "{}", fault);
  }

 private:
  std::string_view rest_;
  const ListedGraph& graph_;
  Record record_;
  std::size_t line_ = 0;
};

void read_coordinates(NumberLines& lines, std::size_t vertices, ListedGraph& graph) {
  const std::size_t claimed = lines.whole(2);
  std::size_t entries = 0;
  for (; lines.next_filled(); ++entries) {
    const VariableId row = lines.vertex(0, vertices);
    const VariableId column = lines.vertex(1, vertices);
    if (lines.size() == 2 || lines.has_nonzero_from(2)) graph.edges.push_back({row, column});
  }
  if (entries != claimed) {
    lines.refuse(fmt::format("the header promises {} entries, and there are {}; copy the file again", claimed,
                             entries));
  }
}

// Column by column. A symmetric matrix has only the rows from `below` under the diagonal.
void read_dense(NumberLines& lines, std::size_t vertices, std::optional<std::size_t> below,
                ListedGraph& graph) {
  for (std::size_t column = 0; column < vertices; ++column) {
    for (std::size_t row = below ? column + *below : 0; row < vertices; ++row) {
      if (!lines.next_filled()) lines.refuse("the matrix is cut short; copy the file again");
      if (lines.has_nonzero_from(0))
        graph.edges.push_back({static_cast<VariableId>(row), static_cast<VariableId>(column)});
    }
  }
  if (lines.next_filled()) lines.refuse("the matrix has more entries than its header says");
}

// The digits of the header's third number tell of vertex sizes, vertex weights and edge weights.
void read_metis(NumberLines& lines, ListedGraph& graph) {
  lines.next_filled();
  const std::size_t vertices = lines.whole(0);
  const std::size_t edges = lines.whole(1);
  const std::size_t format = lines.size() > 2 ? lines.whole(2) : 0;
  const std::size_t weights = format / 10 % 10 == 0 ? 0 : lines.size() > 3 ? lines.whole(3) : 1;
  const std::size_t first = (format / 100 == 0 ? 0 : 1) + weights;
  std::vector<std::pair<VariableId, VariableId>> up, down;
  for (VariableId v = 0; v < vertices && lines.next(); ++v) {
    for (std::size_t word = first; word < lines.size(); word += format % 10 == 0 ? 1 : 2) {
      const VariableId w = lines.vertex(word, vertices);
      (v < w ? up : down).emplace_back(std::minmax(v, w));
      if (v < w) graph.edges.push_back({v, w});
      if (v < w && format % 10 != 0) graph.describe_edge("weight", lines.whole(word + 1) == 0 ? "0" : "1");
    }
  }
  std::ranges::sort(up);
  std::ranges::sort(down);
  if (lines.next_filled() || up != down || up.size() != edges) {
    lines.refuse(
        fmt::format("a METIS file has one line for each of its {} vertices, and lists each of its {} "
                    "edges at both ends; if this is an edge list, name it .txt or .csv",
                    vertices, edges));
  }
  graph.size = vertices;
}

}  // namespace

void parse_matrix_market(std::string_view text, ListedGraph& graph) {
  std::string_view start = trim(text);
  const std::string banner = fold_case(take_line(start));
  const auto says = [&](std::string_view word) { return banner.find(word) != std::string::npos; };
  NumberLines lines(text, graph);
  lines.next_filled();
  const std::size_t vertices = lines.whole(0);
  if (lines.whole(1) != vertices) lines.refuse("an adjacency matrix must be square");
  graph.size = vertices;
  if (!says("array")) return read_coordinates(lines, vertices, graph);
  read_dense(lines, vertices,
             says("general") ? std::nullopt : std::optional<std::size_t>(says("skew") ? 1 : 0), graph);
}

bool parse_metis(std::string_view text, bool certain, ListedGraph& graph) try {
  const std::string_view start = trim(text);
  if (start.empty() || std::string_view("%123456789").find(start[0]) == std::string_view::npos) return false;
  ListedGraph found = graph;
  NumberLines lines(text, found);
  read_metis(lines, found);
  if (!certain && found.edges.empty()) return false;  // such as the one edge "1 0"
  graph = std::move(found);
  return true;
} catch (const InputError&) {
  if (certain) throw;
  return false;
}

}  // namespace hopfit
