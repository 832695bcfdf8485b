#include "input/problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "hopfit/error.hpp"
#include "input/levels.hpp"
#include "input/named_levels.hpp"
#include "input/relevel.hpp"
#include "input/row_design.hpp"
#include "input/scored_columns.hpp"
#include "input/structure.hpp"
#include "model/scale.hpp"
#include "text/fingerprint.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

void note_names(std::string_view heading, const NameList& names, LoadedData& loaded) {
  if (names.count() > 0) loaded.notes.push_back(fmt::format("{}: {}.", heading, names.text()));
}

void note_left_out(const Header& header, std::span<const ColumnId> chosen, LoadedData& loaded) {
  NameList left_out;
  for (const ColumnId c : header.left_out(chosen)) {
    if (header.names()[c] != loaded.count_column) left_out.add(header.names()[c]);
  }
  note_names("Columns left out, since the model does not name them", left_out, loaded);
}

// Those of one label and otherwise no value, which is how forms save a tick box.
NameList tick_boxes(const Dataset& data) {
  NameList names;
  for (VariableId v = 0; v < data.variables.size(); ++v) {
    if (data.variables[v].levels.size() == 1 && data.source->load({&v, 1})[0].has_missing)
      names.add(data.variables[v].name);
  }
  return names;
}

std::string tick_box_advice(const NameList& boxes) {
  return fmt::format("Each cell of {} is one mark or empty; give --empty no if an empty cell means no",
                     boxes.text());
}

void note_constants(LoadedData& loaded) {
  NameList constant;
  NameList unobserved;
  for (const Variable& variable : loaded.data.variables) {
    if (variable.levels.size() < 2) (variable.levels.empty() ? unobserved : constant).add(variable.name);
  }
  note_names("Constant, so without parameters", constant, loaded);
  note_names("Always missing, so without parameters", unobserved, loaded);
  if (const NameList boxes = tick_boxes(loaded.data); boxes.count() > 0)
    loaded.notes.push_back(tick_box_advice(boxes) + ".");
}

// A table of cells has levels even if all its observations are in one row.
bool has_two_weighted_rows(const RowWeights& weights, std::size_t rows) {
  std::size_t found = 0;
  for (std::size_t row = 0; row < rows && found < 2; ++row) {
    const auto is_positive = [&](const std::vector<double>& values) {
      return values.empty() || values[row] > 0;
    };
    found += is_positive(weights.counts) && is_positive(weights.survey) ? 1 : 0;
  }
  return found == 2;
}

void require_variation(const Dataset& data, const Header& header) {
  const auto varies = [](const Variable& variable) { return variable.levels.size() > 1; };
  if (std::ranges::any_of(data.variables, varies) && has_two_weighted_rows(data.weights, data.rows)) return;
  const NameList boxes = tick_boxes(data);
  throw InputError(
      fmt::format("{}: no variable varies, so there is nothing to fit. {}", header.file(),
                  boxes.count() > 0 ? tick_box_advice(boxes) : "Give data with rows that differ"));
}

// The file's fingerprint has the levels in their natural order.
void fingerprint_order(LoadedData& loaded, std::span<const ColumnId> columns, const Header& header) {
  std::uint64_t hash = hash_bytes(loaded.fingerprint.data(), loaded.fingerprint.size());
  const auto add = [&](const std::string& text) { hash = hash_bytes(text.data(), text.size(), hash); };
  for (const Variable& variable : loaded.data.variables) {
    if (!variable.levels.empty()) add(variable.levels[0]);
    if (is_scored(variable)) add(std::string(kScaleNames[static_cast<int>(variable.scale)]));
  }
  for (const ColumnId c : columns) {
    if (const auto* levels = header.declared_levels(c)) std::ranges::for_each(*levels, add);
  }
  loaded.fingerprint = hex_digits(hash);
}

void set_groups_apart(LoadedData& loaded, VariableId by) {
  Dataset& data = loaded.data;
  loaded.groups = {
      {data.variables[by]}, data.rows, {}, std::make_shared<ColumnsInMemory>(data.source->load({&by, 1}))};
  data.variables.erase(data.variables.begin() + by);
  std::vector<VariableId> kept(data.variables.size());
  for (VariableId v = 0; v < kept.size(); ++v) kept[v] = v < by ? v : v + 1;
  data.source = std::make_shared<ColumnsInMemory>(data.source->load(kept));
}

// The --by column is read with the variables, so that its labels are treated as theirs are.
LoadedData load_columns(DataSource& file, std::span<const ColumnId> variables, bool named,
                        const DataOptions& options) {
  std::vector<ColumnId> columns(variables.begin(), variables.end());
  const std::optional<ColumnId> by = file.header().by_column();
  const auto place =
      static_cast<VariableId>(std::ranges::lower_bound(columns, by.value_or(0)) - columns.begin());
  if (by) columns.insert(columns.begin() + place, *by);
  LoadedData loaded = file.read(columns, {.named = named});
  require_variation(loaded.data, file.header());
  declare_levels(loaded.data, columns, file, options);
  declare_scores(loaded.data, columns, file.header(), options);
  choose_baselines(loaded.data, options);
  fingerprint_order(loaded, columns, file.header());
  note_constants(loaded);
  settle_dependence(loaded, file, columns, options.dependence);
  if (by) set_groups_apart(loaded, place);
  return loaded;
}

// A file without a header has no names to match, so its columns are the model's variables in order.
std::vector<ColumnId> columns_of(std::span<const Variable> variables, const Header& header, bool no_header,
                                 bool may_lack) {
  if (no_header && !variables.empty() && !header.find(variables[0].name)) {
    if (auto columns = header.offered(); columns.size() == variables.size()) return columns;
  }
  const auto is_there = [&](const Variable& variable) {
    return header.find(header.spelling_of(variable.name)).has_value();
  };
  may_lack = may_lack && std::ranges::any_of(variables, is_there);
  auto next_new = static_cast<ColumnId>(header.names().size());
  std::vector<ColumnId> columns;
  for (const Variable& variable : variables)
    columns.push_back(may_lack && !is_there(variable)
                          ? next_new++
                          : header.variable(header.spelling_of(variable.name), "the model"));
  return columns;
}

// Appends one column of missing values, which stands for all of the model's that the file lacks.
void add_lacking_columns(std::span<const Variable> variables, const Header& header,
                         std::span<const ColumnId> read, LoadedData& loaded) {
  NameList lacking;
  for (std::size_t v = 0; v < variables.size(); ++v) {
    if (loaded.source_columns[v] >= header.names().size()) lacking.add(variables[v].name);
  }
  if (lacking.count() == 0) return;
  note_names("Columns added and filled, since the data lack them", lacking, loaded);
  note_left_out(header, read, loaded);  // one of them may be misspelt
  Columns columns = loaded.data.load_all();
  columns.add(1, std::vector(columns.rows(), kMissingLevel));
  loaded.data.variables.emplace_back();
  loaded.data.source = std::make_shared<ColumnsInMemory>(std::move(columns));
}

void note_nearest_levels(LoadedData& loaded, std::span<const Variable> variables,
                         std::span<const ColumnId> sources) {
  NameList names;
  for (std::size_t v = 0; v < variables.size(); ++v) {
    const auto is_new = [&](const std::string& label) { return !find_level(variables[v], label); };
    if (variables[v].scale == Scale::kNumeric &&
        std::ranges::any_of(loaded.data.variables[sources[v]].levels, is_new))
      names.add(variables[v].name);
  }
  note_names("Numbers that the model lacks are taken as the nearest that it has, in", names, loaded);
}

}  // namespace

Problem load_problem(DataSource& file, const DataOptions& data, const Terms& asked) {
  const TermsContent& model = TermsContent::of(asked);
  Structure structure = model.bind(file.header());
  if (structure.columns.empty()) reject("{}: no column is left to be a variable", file.header().file());
  LoadedData loaded = load_columns(file, structure.columns, structure.named, data);
  note_left_out(file.header(), structure.columns, loaded);
  loaded.notes.insert(loaded.notes.end(), structure.notes.begin(), structure.notes.end());
  TermSet terms = TermSet::generated_by(level_counts(loaded.data.variables), structure.generators);
  std::string model_fingerprint = fingerprint(terms);
  std::vector<ImpossibleCells> impossible;
  if (model.impossible) impossible = model.impossible(loaded.data.variables);
  return {std::move(loaded.data),       std::move(terms),
          std::move(loaded.notes),      std::move(loaded.fingerprint),
          std::move(model_fingerprint), std::move(impossible),
          std::move(loaded.groups)};
}

LoadedData load_data(DataSource& file, const DataOptions& options) {
  return load_columns(file, file.header().offered(), false, options);
}

LoadedData load_data_for(DataSource& file, const DataOptions& options, std::span<const Variable> variables,
                         bool to_complete) {
  std::vector<ColumnId> sources = columns_of(variables, file.header(), options.no_header, to_complete);
  const std::vector<ColumnId> source_columns = sources;
  std::vector<ColumnId> ascending = sources;
  std::ranges::sort(ascending);
  ascending.erase(std::unique(ascending.begin(), ascending.end()), ascending.end());
  std::erase_if(ascending, [&](ColumnId c) { return c >= file.header().names().size(); });
  for (ColumnId& c : sources)
    c = static_cast<ColumnId>(std::ranges::lower_bound(ascending, c) - ascending.begin());
  ReadRules rules{.named = true, .levels_known = true, .keep_empty_rows = to_complete};
  for (std::size_t v = 0; v < variables.size(); ++v) {
    if (variables[v].scale == Scale::kNumeric) rules.numeric.push_back(source_columns[v]);
  }
  LoadedData loaded = file.read(ascending, rules);
  loaded.source_columns = source_columns;
  if (!options.levels.empty()) {
    Dataset declared = loaded.data;  // only for its refusals, since the model's order of levels counts
    declare_levels(declared, ascending, file, options);
  }
  add_lacking_columns(variables, file.header(), ascending, loaded);
  note_nearest_levels(loaded, variables, sources);
  loaded.data = conform(std::move(loaded.data), variables, std::move(sources), file, options);
  fingerprint_order(loaded, {}, file.header());
  return loaded;
}

}  // namespace hopfit
