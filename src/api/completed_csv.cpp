#include "api/completed_csv.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/csv/csv_table.hpp"
#include "io/csv/csv_writer.hpp"
#include "io/file/output_file.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kBytesPerWrite = 1 << 18;

CsvTable reopen_table(const DataOptions& source, const RowWeights& weights) {
  CsvTable table(TextInput(source), !source.no_header);
  if (weights.counts.empty() && weights.survey.empty()) table.keep_empty_rows();
  return table;
}

// Each level of the incomplete variables as the file first writes it: 1.0 or 1,5 where the model has 1
// or 1.5.
std::vector<Variable> as_spelled_in(CsvTable table, const LoadedData& loaded, const Columns& observed,
                                    std::vector<VariableId> incomplete) {
  std::vector<Variable> spelled = loaded.data.variables;
  std::vector<std::vector<bool>> seen(spelled.size());
  for (const VariableId v : incomplete) seen[v].resize(spelled[v].levels.size());
  for (std::size_t row = 0; !incomplete.empty() && row < observed.rows() && table.next(); ++row) {
    std::erase_if(incomplete, [&](VariableId v) {
      const Level level = observed[v].at(row);
      if (level == kMissingLevel || seen[v][level]) return false;
      if (const auto cell = table.cells()[loaded.source_columns[v]]; !cell.empty())
        spelled[v].levels.edit()[level] = cell;
      seen[v][level] = true;
      return std::ranges::count(seen[v], false) == 0;
    });
  }
  return spelled;
}

}  // namespace

void write_completed_csv(const std::filesystem::path& path, const DataOptions& source,
                         const LoadedData& loaded, const CompletedRows& completed) {
  const Columns observed = loaded.data.load_all();
  CsvTable table = reopen_table(source, loaded.data.weights);
  std::vector<std::string_view> cells(table.names().begin(), table.names().end());
  const auto count_column = std::ranges::find(cells, loaded.count_column) - cells.begin();
  std::vector<VariableId> incomplete;
  for (VariableId v = 0; v < observed.size(); ++v) {
    if (observed[v].has_missing && !loaded.data.variables[v].levels.empty()) incomplete.push_back(v);
    if (loaded.source_columns[v] >= cells.size()) cells.emplace_back(loaded.data.variables[v].name);
  }
  const auto spelled = as_spelled_in(reopen_table(source, loaded.data.weights), loaded, observed, incomplete);
  OutputFile file(path);
  CsvText csv;
  if (!source.no_header) csv.texts(cells).end_row();
  std::ranges::fill(cells, "");
  const std::vector<double>& counts = completed.weights.counts;
  for (std::size_t row = 0; row < completed.origins.size(); ++row) {
    const std::size_t origin = completed.origins[row];
    if ((row == 0 || origin != completed.origins[row - 1]) && !table.next()) refuse_changed(table.file());
    std::ranges::copy(table.cells(), cells.begin());
    for (const VariableId v : incomplete) {
      if (has_row(observed[v].missing(), origin))
        cells[loaded.source_columns[v]] = spelled[v].levels[completed.columns[v].at(row)];
    }
    std::string share;
    if (!counts.empty() && counts[row] != loaded.data.weights.counts[origin])
      cells[count_column] = share = fmt::format("{:.0f}", counts[row]);
    csv.texts(cells).end_row();
    if (csv.view().size() < kBytesPerWrite) continue;
    file.write(csv.view());
    csv.clear();
  }
  file.write(csv.view());
  file.close();
}

}  // namespace hopfit
