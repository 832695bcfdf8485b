#include "io/report/groups_file.hpp"

#include "io/csv/csv_table.hpp"
#include "text/escape.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

VariableGroups read_group_rows(CsvTable& table) {
  // R and pandas write their row numbers first, under no name.
  const std::size_t first = table.names().size() > 2 && table.names()[0].empty() ? 1 : 0;
  const std::size_t variable = table.find_column("variable").value_or(first);
  const std::size_t group = table.find_column("group").value_or(table.names().size() - 1);
  if (variable == group) reject("{} needs two columns, such as variable,group", table.file());
  VariableGroups groups;
  while (table.next()) {
    const std::string name = compose(unguard(table.cells()[variable]));
    const std::string_view own = table.cells()[group];
    if (own.empty()) continue;
    const std::string& known = groups.emplace(name, own).first->second;
    if (known == own) continue;
    reject("{}: {} is in both {} and {}; give it one group", table.place(), quote(name), quote(known),
           quote(own));
  }
  if (groups.empty()) reject("{} has no rows below its header; add a row for each variable", table.file());
  return groups;
}

}  // namespace

VariableGroups read_variable_groups(const std::string& path, std::span<const Variable> variables,
                                    std::vector<std::string>& notes) {
  if (path.empty()) return {};
  CsvTable table{TextInput(path)};
  VariableGroups groups = read_group_rows(table);
  NameList left_out;
  for (const Variable& variable : variables) {
    if (!groups.contains(variable.name)) left_out.add(variable.name);
  }
  if (left_out.count() > 0)
    notes.push_back(fmt::format("Below its header, {} gives no group to {}.", path, left_out.text()));
  return groups;
}

}  // namespace hopfit
