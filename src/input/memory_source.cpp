#include "input/memory_source.hpp"

#include <algorithm>

#include "input/problem.hpp"
#include "input/scored_columns.hpp"
#include "input/structure.hpp"
#include "input/table_checks.hpp"
#include "model/limits.hpp"
#include "text/fingerprint.hpp"
#include "text/numbers.hpp"

namespace hopfit {
namespace {

// The baselines were chosen when the data were packed.
DataOptions options_left(const DataContent& content) {
  DataOptions options;
  options.letter_case = content.options.letter_case;
  options.dependence = content.options.dependence;
  return options;
}

// A data frame has missing values of its own, so text that is taken for one may have been meant as a level.
void note_missing_labels(const DataContent& content, std::span<const VariableId> chosen, LoadedData& loaded) {
  for (const VariableId v : chosen) {
    const Levels* levels = content.origins[v].levels.get();
    if (content.options.na || levels == nullptr || levels->missing.empty()) continue;
    loaded.notes.push_back(
        fmt::format("Text such as {} in {} was taken as a missing value. List those that are with --na, or "
                    "make the column categorical.",
                    quote_list(levels->missing), quote(content.loaded.data.variables[v].name)));
    return;
  }
}

}  // namespace

MemorySource::MemorySource(const DataContent& content, const DataOptions& options)
    : content_(content), header_(kDataInMemory, content.names, options) {
  if (content.is_selection) header_.mark_as_selection();
}

std::string MemorySource::place(std::size_t row) const { return fmt::format("the data, row {}", row + 1); }

std::string MemorySource::way_to_declare(const Variable& variable) const {
  return fmt::format("give {} all its levels, as a factor or a categorical column,", quote(variable.name));
}

LoadedData MemorySource::read(std::span<const ColumnId> columns, const ReadRules& rules) {
  const Dataset& all = content_.loaded.data;
  if (columns.empty()) reject("the data: no column is left to be a variable");
  if (all.rows == 0) reject("the data have no rows");
  header_.require_distinct(columns);
  if (const auto count = header_.count_column(columns); count && all.weights.counts.empty()) {
    reject("the data's column {} looks like counts; give it as the counts, or rename it",
           quote(header_.names()[*count]));
  }
  LoadedData loaded;
  std::vector<VariableId> chosen;
  for (const ColumnId c : columns) {
    const auto origin = std::ranges::lower_bound(content_.origins, c, {}, &DataContent::Origin::column);
    if (origin->has_too_many_levels) refuse_level_count("the data", header_.names()[c]);
    const auto v = static_cast<VariableId>(origin - content_.origins.begin());
    chosen.push_back(v);
    loaded.data.variables.push_back(all.variables[v]);
  }
  loaded.data.rows = all.rows;
  loaded.data.weights = all.weights;
  loaded.data.source = chosen.size() == all.variables.size()
                           ? all.source
                           : std::make_shared<ColumnsInMemory>(all.source->load(chosen));
  loaded.notes = content_.loaded.notes;
  loaded.groups = content_.loaded.groups;
  loaded.count_column = content_.options.count;
  // It may have been chosen by its name. Freq is what R calls a table's counts, so that is no news.
  if (is_count_name(loaded.count_column) && loaded.count_column != "Freq")
    loaded.notes.push_back(fmt::format("Column {} gave the count of each row.", quote(loaded.count_column)));
  check(columns, chosen, rules, loaded);
  loaded.fingerprint = fingerprint(loaded.data);
  return loaded;
}

OtherColumns MemorySource::first_rows(std::span<const ColumnId> columns, std::size_t /*rows*/) const {
  OtherColumns others;
  std::vector<VariableId> chosen;
  for (VariableId v = 0; v < content_.origins.size(); ++v) {
    if (!std::ranges::binary_search(columns, content_.origins[v].column)) continue;
    chosen.push_back(v);
    others.places.push_back(content_.origins[v].column);
  }
  others.columns = content_.loaded.data.source->load(chosen);
  return others;
}

void MemorySource::check(std::span<const ColumnId> columns, std::span<const VariableId> chosen,
                         const ReadRules& rules, LoadedData& loaded) const {
  const double observations = loaded.data.weights.observations(loaded.data.rows);
  if (observations == 0) reject("the data: every row's count or weight is 0");
  if (content_.is_trusted) return;
  const RowPlan plan{
      {columns.begin(), columns.end()}, header_.count_column(columns), header_.weights_column()};
  const Reading reading{header_,          plan,         rules,
                        content_.options, loaded.notes, [&](std::size_t most) { return peek(most); }};
  check_counts(reading);
  check_levels(
      reading, loaded.data.variables, [&](VariableId v) { return content_.origins[chosen[v]].levels.get(); },
      observations);
  note_missing_labels(content_, chosen, loaded);
}

// Declared levels are never counts, so they are shown as words whatever they are called.
std::vector<Record> MemorySource::peek(std::size_t most) const {
  constexpr std::size_t kMostCells = 50'000;
  const Dataset& data = content_.loaded.data;
  const auto may_count = [](const DataContent::Origin& origin) {
    return origin.levels && !origin.levels->names.empty() && origin.levels->names.back() != "1" &&
           parse_local_number(origin.levels->names.back());
  };
  if (std::ranges::none_of(content_.origins, may_count)) return {};
  std::vector<Record> rows(std::min({most, data.rows, kMostCells / content_.names.size()}));
  if (rows.empty()) return rows;
  for (Record& row : rows) row.cells.resize(content_.names.size());
  const Columns columns = data.load_all();
  words_.resize(kMaxLevels);
  for (std::size_t v = 0; v < columns.size(); ++v) {
    const DataContent::Origin& origin = content_.origins[v];
    const std::vector<std::string>& levels = data.variables[v].levels;
    for (std::size_t level = 0; !origin.levels && level < levels.size(); ++level) {
      if (words_[level].empty()) words_[level] = fmt::format("level {}", level);
    }
    for (std::size_t row = 0; row < rows.size() && !levels.empty(); ++row) {
      const Level level = columns[v].at(row);
      if (level != kMissingLevel) rows[row].cells[origin.column] = (origin.levels ? levels : words_)[level];
    }
  }
  return rows;
}

Problem load_problem(const Data& data, const Terms& asked) {
  const DataContent& content = DataContent::of(data);
  MemorySource source(content, content.options);
  return load_problem(source, options_left(content), asked);
}

LoadedData load_data(const Data& data) {
  const DataContent& content = DataContent::of(data);
  MemorySource source(content, content.options);
  return load_data(source, options_left(content));
}

LoadedData load_data_for(const Data& data, std::span<const Variable> variables, bool to_complete) {
  const DataContent& content = DataContent::of(data);
  MemorySource source(content, content.options);
  return load_data_for(source, options_left(content), variables, to_complete);
}

// A column that may hold counts comes too, so that check_counts() can look at it.
std::vector<std::size_t> columns_with_roles(const Header& header, std::vector<ColumnId> variables,
                                            DataOptions& options) {
  std::ranges::sort(variables);
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  header.require_distinct(variables);
  std::vector<std::size_t> needed(variables.begin(), variables.end());
  const std::optional<ColumnId> count = header.count_column(variables);
  if (count) options.count = header.names()[needed.emplace_back(*count)];
  if (header.weights_column()) needed.push_back(*header.weights_column());
  if (needed.size() == variables.size() && !header.is_selection()) {
    std::ranges::copy_if(header.left_out(variables), std::back_inserter(needed),
                         [&](ColumnId c) { return suggests_counts(header.names()[c]); });
  }
  for (const auto column : {header.cluster_column(), header.strata_column(), header.by_column()}) {
    if (column && std::ranges::count(needed, *column) == 0) needed.push_back(*column);
  }
  std::ranges::sort(needed);
  name_scored_columns(header, needed, options);
  return needed;
}

std::vector<std::size_t> columns_needed(std::vector<std::string> names, DataOptions& options) {
  const Header header(kDataInMemory, std::move(names), options);
  return columns_with_roles(header, header.offered(), options);
}

std::vector<std::size_t> columns_needed(std::vector<std::string> names, DataOptions& options,
                                        const Terms& terms) {
  const Header header(kDataInMemory, std::move(names), options);
  const Structure structure = TermsContent::of(terms).bind(header);
  std::vector<std::size_t> needed = columns_with_roles(header, structure.columns, options);
  // The formula ". - id" must find that column again when it meets the data.
  needed.insert(needed.end(), structure.mentioned.begin(), structure.mentioned.end());
  std::ranges::sort(needed);
  needed.erase(std::unique(needed.begin(), needed.end()), needed.end());
  return needed;
}

}  // namespace hopfit
