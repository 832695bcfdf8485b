#include "io/models/impossible_file.hpp"

#include <map>
#include <utility>

#include "input/header.hpp"
#include "input/impossible_cells.hpp"
#include "io/csv/csv_table.hpp"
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

}  // namespace

std::vector<ImpossibleCells> read_impossible_cells(TextInput input, std::span<const Variable> variables) {
  CsvTable table(std::move(input));
  const std::map<VariableId, std::size_t> columns = impossible_columns(table, variables);
  ImpossibleCellList list(variables);
  std::map<VariableId, std::string_view> labels;
  while (table.next()) {
    for (const auto& [v, column] : columns) labels[v] = table.cells()[column];
    list.add(labels, table.place());
  }
  std::vector<ImpossibleCells> impossible = list.sets();
  if (impossible.empty())
    reject("{} lists no cell; give one a row, below a header of variables", table.file());
  return impossible;
}

}  // namespace hopfit
