#include "io/alignment/mutant_list.hpp"

#include "io/csv/csv_table.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

std::string_view without_quotes(std::string_view line) {
  const bool is_quoted = line.size() > 1 && line.front() == '"' && line.find('"', 1) == line.size() - 1;
  return is_quoted ? trim(line.substr(1, line.size() - 2)) : line;
}

std::vector<std::string> mutant_column(const std::string& file, std::span<const std::string_view> lines) {
  std::string text;
  for (const std::string_view line : lines) text.append(line).push_back('\n');
  CsvTable table(TextInput(file, text));
  const std::size_t column = table.require_column("mutant");
  std::vector<std::string> mutants;
  while (table.next()) mutants.emplace_back(table.cells()[column]);
  return mutants;
}

}  // namespace

// A lone column is read by lines, since the commas of a multiple mutant would be taken for a delimiter.
std::vector<std::string> parse_mutant_list(const std::string& file, std::string_view text) {
  std::vector<std::string_view> lines = split_lines(text);
  std::vector<std::string> mutants;
  bool is_table = false;
  for (std::string_view& line : lines) {
    if (trim(line).starts_with('#')) line = {};
    const std::string_view cell = without_quotes(trim(line));
    const std::string folded = fold_case(cell);
    if (cell.empty() || folded == "mutant") continue;
    is_table |= folded.find("mutant") != std::string::npos;
    mutants.emplace_back(cell);
  }
  if (is_table) mutants = mutant_column(file, lines);
  if (mutants.empty()) reject("{} lists no mutant; give one a line, such as A23G", file);
  return mutants;
}

}  // namespace hopfit
