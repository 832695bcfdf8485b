#include "io/report/groups_file.hpp"

#include <algorithm>

#include "input/levels.hpp"
#include "io/csv/csv_table.hpp"
#include "text/escape.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

VariableGroups read_group_rows(CsvTable& table) {
  // Columns without a name hold row numbers, or a spreadsheet's padding.
  std::vector<std::size_t> named;
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    if (!table.names()[column].empty()) named.push_back(column);
  }
  const bool has_two = named.size() > 1;
  const std::size_t variable = table.find_column("variable").value_or(has_two ? named.front() : 0);
  const std::size_t group =
      table.find_column("group").value_or(has_two ? named.back() : table.names().size() - 1);
  if (variable == group) reject("{} needs two columns, such as variable,group", table.file());
  VariableGroups groups;
  std::map<std::string, std::string> spellings;
  const DataOptions as_in_data;
  while (table.next()) {
    if (!std::ranges::all_of(table.cells(), is_text)) refuse_encoding(table.file(), table.line());
    const std::string name = compose(unguard(table.cells()[variable]));
    const std::string own = compose(table.cells()[group]);
    if (is_missing_label(own, as_in_data)) continue;
    if (const std::string& first = spellings.emplace(loose_key(own), own).first->second; first != own)
      reject("{}: the group {} looks like {}; spell them alike, or further apart", table.place(), quote(own),
             quote(first));
    const std::string& known = groups.emplace(name, own).first->second;
    if (known == own) continue;
    reject("{}: {} is in both {} and {}; give it one group", table.place(), quote(name), quote(known),
           quote(own));
  }
  if (groups.empty())
    reject("{} has no rows with a group below its header; add a row for each variable", table.file());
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
