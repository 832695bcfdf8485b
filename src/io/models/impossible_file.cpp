#include "io/models/impossible_file.hpp"

#include <map>
#include <set>
#include <utility>

#include "io/csv/csv_table.hpp"
#include "io/csv/csv_writer.hpp"
#include "io/dataset/header.hpp"
#include "io/dataset/named_levels.hpp"
#include "io/file/output_file.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// The column of each variable that the header names.
std::map<VariableId, std::size_t> impossible_columns(const CsvTable& table,
                                                     std::span<const Variable> variables) {
  const Header model("the model", names_of(variables), {});
  std::map<VariableId, std::size_t> columns;
  for (std::size_t c = 0; c < table.names().size(); ++c) {
    const std::string& name = table.names()[c];
    if (name.empty()) continue;  // row numbers
    const auto v = model.find(name);
    if (!v)
      reject("{}: its header must name the model's variables, and {} is not one{}", table.file(), quote(name),
             suggest(name, model.names()));
    if (!columns.emplace(*v, c).second)
      reject("{}: two columns are named {}; keep one", table.file(), quote(name));
  }
  return columns;
}

std::pair<std::vector<VariableId>, std::size_t> impossible_cell(
    const CsvTable& table, const std::map<VariableId, std::size_t>& columns,
    std::span<const Variable> variables) {
  constexpr std::size_t kMostCells = 30'000'000;
  std::vector<VariableId> set;
  std::size_t cell = 0;
  std::size_t cells = 1;
  for (const auto& [v, column] : columns) {
    const std::string_view text = table.cells()[column];
    const std::vector<std::string>& levels = variables[v].levels;
    const auto level = find_level(variables[v], text);
    if (!level && (trim(text).empty() || trim(text) == "*")) continue;
    if (!level) refuse_level(variables[v], text, table.place());
    if (levels.size() < 2) continue;
    set.push_back(v);
    cell = cell * levels.size() + *level;
    cells *= levels.size();
    if (cells > kMostCells)
      reject("{}: the table of this row's variables has over {} cells; name fewer of them", table.place(),
             kMostCells);
  }
  if (set.empty())
    reject("{}: this row rules out every cell; give the level of a variable that varies", table.place());
  return {set, cell};
}

}  // namespace

std::vector<ImpossibleCells> read_impossible_cells(TextInput input, std::span<const Variable> variables) {
  CsvTable table(std::move(input));
  const std::map<VariableId, std::size_t> columns = impossible_columns(table, variables);
  std::map<std::vector<VariableId>, std::set<std::size_t>> found;
  while (table.next()) {
    const auto [set, cell] = impossible_cell(table, columns, variables);
    found[set].insert(cell);
  }
  if (found.empty()) reject("{} lists no cell; give one a row, below a header of variables", table.file());
  std::vector<ImpossibleCells> impossible;
  impossible.reserve(found.size());
  for (const auto& [set, cells] : found) impossible.push_back({set, {cells.begin(), cells.end()}});
  return impossible;
}

void write_impossible_cells(const Distribution& model, const std::filesystem::path& path) {
  std::map<VariableId, std::string_view> row;
  for (const ImpossibleCells& set : model.impossible) {
    for (const VariableId v : set.variables) row[v] = model.variables[v].name;
  }
  CsvText csv;
  const auto end_row = [&] {
    for (auto& entry : row) csv.text(std::exchange(entry.second, ""));
    csv.end_row();
  };
  end_row();
  for (const auto& [variables, cells] : model.impossible) {
    for (const std::size_t cell : cells) {
      for_each_level_in_cell(model.variables, variables, cell,
                             [&](VariableId v, const std::string& level) { row[v] = level; });
      end_row();
    }
  }
  write_file(path, csv.view());
}

}  // namespace hopfit
