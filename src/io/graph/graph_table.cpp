#include <algorithm>

#include "io/graph/formats.hpp"
#include "text/csv_record.hpp"
#include "text/text.hpp"

namespace hopfit {
namespace {

// A line is a comment if it starts with # or %, unless a column's name does too.
bool is_comment_line(std::string_view line, const Header* header) {
  line = trim(line);
  if (!line.starts_with('#') && !line.starts_with('%')) return false;
  const auto starts_with_column = [&](char delimiter) {
    return header->find(trim(line.substr(0, line.find(delimiter)))).has_value();
  };
  return header == nullptr || std::ranges::none_of(std::string_view(",;\t "), starts_with_column);
}

// networkx ends each line with the edge's attributes, such as {'weight': 2, 'colour': 'red'}.
std::string_view without_attributes(std::string_view line) {
  if (!trim(line).ends_with('}')) return line;
  const std::size_t brace = std::min(line.find("{'"), line.rfind("{}"));
  return brace == std::string_view::npos ? line : line.substr(0, brace);
}

char graph_delimiter(std::string_view text, const Header* header) {
  std::vector<std::string_view> sample;
  while (!text.empty() && sample.size() < 50) {
    const std::string_view line = without_attributes(take_line(text));
    if (!trim(line).empty() && !is_comment_line(line, header)) sample.push_back(line);
  }
  Record record;
  const auto split_lines_at = [&](char delimiter) {
    return std::ranges::count_if(sample, [&](std::string_view line) {
      return split_record(line, true, delimiter, record).outcome == Split::kRecord && record.extent() > 1;
    });
  };
  const char best = std::ranges::max({'\t', ';', ','}, {}, split_lines_at);
  const auto count = split_lines_at(best);
  return count > 0 && (best != '\t' || count >= split_lines_at(' ')) && 2 * count >= split_lines_at(' ')
             ? best
             : ' ';
}

void add_table_row(const Record& record, std::size_t line, GraphTable& table) {
  if (record.extent() == 0) return;
  for (const std::string_view cell : std::span(record.cells).first(record.extent())) {
    const bool is_transient = cell.find('"') != std::string_view::npos;
    table.rows.add(trim(is_transient ? table.undoubled.emplace_back(cell) : cell));
  }
  table.rows.end_list();
  table.lines.push_back(line);
  if (table.first_wide + 1 == table.rows.size() && record.extent() < 2) ++table.first_wide;
}

}  // namespace

void parse_graph_table(std::string_view text, const Header* header, ListedGraph& graph) {
  GraphTable table;
  const std::string_view opening = text.substr(0, text.find('\n'));
  table.delimiter = graph_delimiter(text, header);
  Record record;
  for (std::size_t line = 1; !text.empty(); ++line) {
    std::string_view after = text;
    const std::string_view whole = take_line(after);
    if (!is_comment_line(whole, header)) {
      const std::string_view cells = without_attributes(whole);
      const bool is_cut = cells.size() < whole.size();
      const Split split = split_record(is_cut ? cells : text, true, table.delimiter, record);
      if (split.outcome != Split::kRecord) refuse_record(split.outcome, record, graph.file, line);
      add_table_row(record, line, table);
      if (is_cut && record.extent() > 0) {
        table.attributes.resize(table.rows.size() - 1);
        table.attributes.push_back(whole.substr(cells.size()));
      }
      if (!is_cut) after = text.substr(split.bytes);  // a quoted name may hold line breaks
      line += split.lines - 1;
    }
    text = after;
  }
  if (opening.starts_with("# ") && !table.rows.empty() && table.first_wide == table.rows.size() &&
      trim(opening.substr(2)).find(' ') == std::string_view::npos)
    graph.refuse(1, "this looks like LGL, whose edges cannot be read; write the graph as NCOL or GraphML");
  if (!read_adjacency_matrix(table, header, graph)) read_edge_list(table, header, graph);
}

}  // namespace hopfit
