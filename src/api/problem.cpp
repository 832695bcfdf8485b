#include "api/problem.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "hopfit/error.hpp"
#include "io/dataset/data_file.hpp"
#include "io/dataset/relevel.hpp"
#include "io/fingerprint.hpp"
#include "io/models/impossible_file.hpp"
#include "io/terms/structure.hpp"
#include "io/text.hpp"
#include "io/wording.hpp"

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

void note_constants(LoadedData& loaded) {
  NameList constant;
  NameList unobserved;
  for (const Variable& variable : loaded.data.variables) {
    if (variable.levels.size() < 2) (variable.levels.empty() ? unobserved : constant).add(variable.name);
  }
  note_names("Constant, so without parameters", constant, loaded);
  note_names("Always missing, so without parameters", unobserved, loaded);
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
  throw InputError(fmt::format(
      "{}: no variable varies, so there is nothing to fit; give data with rows that differ", header.file()));
}

// The file's fingerprint has the levels in their natural order.
void fingerprint_baselines(LoadedData& loaded) {
  std::uint64_t hash = hash_bytes(loaded.fingerprint.data(), loaded.fingerprint.size());
  for (const Variable& variable : loaded.data.variables) {
    if (!variable.levels.empty())
      hash = hash_bytes(variable.levels[0].data(), variable.levels[0].size(), hash);
  }
  loaded.fingerprint = hex_digits(hash);
}

LoadedData load_columns(DataFile& file, std::span<const ColumnId> columns, bool named,
                        const DataOptions& options) {
  LoadedData loaded = file.read(columns, {.named = named});
  require_variation(loaded.data, file.header());
  choose_baselines(loaded.data, options);
  fingerprint_baselines(loaded);
  note_constants(loaded);
  return loaded;
}

// A file without a header has no names to match, so its columns are the model's variables in order.
std::vector<ColumnId> columns_of(std::span<const Variable> variables, const Header& header, bool no_header) {
  if (no_header && !variables.empty() && !header.find(variables[0].name)) {
    if (auto columns = header.offered(); columns.size() == variables.size()) return columns;
  }
  std::vector<ColumnId> columns;
  for (const Variable& variable : variables)
    columns.push_back(header.variable(trim(variable.name), "the model"));
  return columns;
}

}  // namespace

Problem load_problem(const DataOptions& data, const ModelOptions& model) {
  return load_problem(*open_data(data), data, model);
}

Problem load_problem(DataFile& file, const DataOptions& data, const ModelOptions& model) {
  Structure structure = read_structure(model, file.header());
  LoadedData loaded = load_columns(file, structure.columns, structure.named, data);
  note_left_out(file.header(), structure.columns, loaded);
  loaded.notes.insert(loaded.notes.end(), structure.notes.begin(), structure.notes.end());
  TermSet terms = TermSet::generated_by(level_counts(loaded.data.variables), structure.generators);
  std::string model_fingerprint = fingerprint(terms);
  std::vector<ImpossibleCells> impossible;
  if (!model.structural_zeros.empty())
    impossible = read_impossible_cells(TextInput(model.structural_zeros), loaded.data.variables);
  return {std::move(loaded.data),       std::move(terms),
          std::move(loaded.notes),      std::move(loaded.fingerprint),
          std::move(model_fingerprint), std::move(impossible)};
}

LoadedData load_data(const DataOptions& options) {
  const auto file = open_data(options);
  return load_columns(*file, file->header().offered(), false, options);
}

LoadedData load_data_for(const DataOptions& options, std::span<const Variable> variables,
                         bool keep_empty_rows) {
  const auto file = open_data(options);
  std::vector<ColumnId> sources = columns_of(variables, file->header(), options.no_header);
  const std::vector<ColumnId> source_columns = sources;
  std::vector<ColumnId> ascending = sources;
  std::ranges::sort(ascending);
  ascending.erase(std::unique(ascending.begin(), ascending.end()), ascending.end());
  for (ColumnId& c : sources)
    c = static_cast<ColumnId>(std::ranges::lower_bound(ascending, c) - ascending.begin());
  LoadedData loaded =
      file->read(ascending, {.named = true, .levels_known = true, .keep_empty_rows = keep_empty_rows});
  loaded.data = conform(std::move(loaded.data), variables, std::move(sources), *file, options);
  loaded.source_columns = source_columns;
  fingerprint_baselines(loaded);
  return loaded;
}

}  // namespace hopfit
