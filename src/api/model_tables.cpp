#include "api/model_tables.hpp"

#include <algorithm>
#include <cmath>

#include "fit/region_rows.hpp"
#include "io/csv/csv_table.hpp"
#include "io/csv/write_rows.hpp"
#include "io/models/exports.hpp"
#include "text/escape.hpp"
#include "text/model_files.hpp"
#include "text/numbers.hpp"
#include "text/string_pool.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

double number_in(const CsvTable& table, std::size_t column) {
  const std::string cell = fold_case(table.cells()[column]);
  if (cell == "inf" || cell == "-inf") return cell == "inf" ? HUGE_VAL : -HUGE_VAL;
  if (cell == "na" || cell.empty()) return NAN;
  if (const auto value = parse_decimal(cell, table.layout().delimiter)) return *value;
  reject("{}: the {} {} is not a number; restore the file, or remove it", table.place(),
         table.names()[column], quote(cell));
}

std::int64_t count_in(const CsvTable& table, std::size_t column) {
  const double value = number_in(table, column);
  return value > 0 ? std::llround(std::min(value, 9e18)) : 0;
}

void take_cell(const CsvTable& table, std::size_t column, Frame::Column::Texts& values) {
  values.emplace_back(unguard(table.cells()[column]));
}
void take_cell(const CsvTable& table, std::size_t column, Frame::Column::Reals& values) {
  values.push_back(number_in(table, column));
}
void take_cell(const CsvTable& table, std::size_t column, Frame::Column::Wholes& values) {
  values.push_back(count_in(table, column));
}
void take_cell(const CsvTable& table, std::size_t column, Frame::Column::Flags& values) {
  values.push_back(fold_case(table.cells()[column]) == "true");
}

Frame::Column empty_column(const std::string& name) {
  if (name == "selected") return {name, Frame::Column::Flags()};
  if (name == "edges" || name == "community" || name == "df") return {name, Frame::Column::Wholes()};
  constexpr std::string_view kReals[] = {"minus_log_p",
                                         "p_value",
                                         "ridge",
                                         "mean_pseudo_log_likelihood",
                                         "weight",
                                         "frequency",
                                         "lower",
                                         "upper",
                                         "dropped",
                                         "correlation",
                                         "strength",
                                         "expected_influence",
                                         "predictability",
                                         "statistic",
                                         "adjusted_p_value",
                                         "difference",
                                         "std_error",
                                         "estimate"};
  if (std::ranges::count(kReals, name) > 0) return {name, Frame::Column::Reals()};
  return {name, Frame::Column::Texts()};
}

Frame read_frame(const std::filesystem::path& path) {
  CsvTable table(TextInput(path.string()));
  Frame frame;
  std::ranges::transform(table.names(), std::back_inserter(frame.columns), empty_column);
  while (table.next()) {
    for (std::size_t c = 0; c < frame.columns.size(); ++c)
      std::visit([&](auto& values) { take_cell(table, c, values); }, frame.columns[c].values);
  }
  return frame;
}

// Any other word, such as "constant", is the first.
template <class Choice>
Choice choice_named(std::span<const std::string_view> names, std::string_view word) {
  return static_cast<Choice>((std::ranges::find(names, word) - names.begin()) % names.size());
}

}  // namespace

void write_regions(const ModelContent& content, const std::filesystem::path& folder) {
  if (!content.regions.empty()) write_rows(RegionRows{content}, folder / "regions.csv");
}

// Users may have renamed or removed variables, whose regions then count as constant.
void read_regions(const std::filesystem::path& folder, ModelContent& content) {
  if (!exists(folder / "regions.csv")) return;
  CsvTable table(TextInput((folder / "regions.csv").string()));
  const auto column = [&](std::string_view name) { return table.require_column(name); };
  const std::array at{column("vertex"),     column("interior"), column("buffer"), column("rows_used"),
                      column("iterations"), column("outcome"),  column("prior"),  column("shrunk")};
  StringPool names;
  for (const Variable& variable : content.model.variables) names.add(variable.name);
  content.regions.resize(names.size());
  while (table.next()) {
    const auto v = names.find(unescape(table.cells()[at[0]]));
    if (!v) continue;
    const auto small = [&](std::size_t c) { return static_cast<std::uint32_t>(count_in(table, c)); };
    content.regions[*v] = {small(at[1]),
                           small(at[2]),
                           static_cast<double>(count_in(table, at[3])),
                           small(at[4]),
                           choice_named<Status>(kStatusNames, table.cells()[at[5]]),
                           choice_named<PriorUse>(kPriorNames, table.cells()[at[6]]),
                           fold_case(table.cells()[at[7]]) == "true"};
  }
}

void write_selection_tables(const ModelContent& content, const std::filesystem::path& folder) {
  for (const auto& [name, frame] : content.tables) write_frame(frame, folder / (name + ".csv"));
  if (content.nodes) write_frame(content.nodes(content.model), folder / "nodes.csv");
  if (content.lists_generators) write_generators(content.model, folder / "model.txt");
}

void read_selection_tables(const std::filesystem::path& folder, ModelContent& content) {
  const auto is_own = [&](const std::string& file) {
    return !content.stored_run["extra_files"][file].is_null() && exists(folder / file);
  };
  for (const std::filesystem::path file : kExtraTables) {
    if (is_own(file)) content.tables[file.stem()] = read_frame(folder / file);
  }
  if (auto nodes = content.tables.extract("nodes"))
    content.nodes = [frame = std::move(nodes.mapped())](const Distribution&) { return frame; };
  content.lists_generators = is_own("model.txt");
}

}  // namespace hopfit
