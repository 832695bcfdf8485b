#include "hopfit/use.hpp"

#include <algorithm>

#include "api/completed_csv.hpp"
#include "api/family_data.hpp"
#include "api/load_evidence.hpp"
#include "api/row_checkpoint.hpp"
#include "api/saved_model.hpp"
#include "family/family_use.hpp"
#include "input/data_content.hpp"
#include "io/alignment/alignment_file.hpp"
#include "io/csv/csv_writer.hpp"
#include "io/dataset/data_writer.hpp"
#include "io/file/text_input.hpp"
#include "io/file/whole_file.hpp"
#include "io/packed/reader.hpp"
#include "io/packed/writer.hpp"
#include "text/fingerprint.hpp"
#include "use/fitted_counts.hpp"
#include "use/operations.hpp"

namespace hopfit {
namespace {

void write_row_scores(const Scores& scores, const std::filesystem::path& path) {
  const auto format = [&](CsvText& csv, std::size_t first, std::size_t last) {
    for (std::size_t row = first; row < last; ++row) {
      csv.integer(static_cast<std::int64_t>(row + 1)).number(scores.pseudo_log_likelihood[row]);
      csv.number(scores.log_likelihood.empty() ? NAN : scores.log_likelihood[row]).end_row();
    }
  };
  write_csv(path, "row,pseudo_log_likelihood,log_likelihood", scores.pseudo_log_likelihood.size(), format);
}

void write_fitted_table(const FittedTable& table, const std::filesystem::path& path) {
  CsvText header;
  table.describe(0, [&](std::string_view name, std::string_view) { header.text(name); });
  header.text("observed").text("fitted").text("pearson_residual").text("adjusted_residual").end_row();
  write_csv(path, header.line(), table.size(), [&](CsvText& csv, std::size_t first, std::size_t last) {
    for (std::size_t cell = first; cell < last; ++cell) {
      table.describe(cell, [&](std::string_view, std::string_view level) { csv.text(level); });
      const CellFit fit = table.at(cell);
      csv.number(fit.observed).number(fit.fitted).number(fit.pearson).number(fit.adjusted).end_row();
    }
  });
}

std::vector<VariableId> match_variables(const Distribution& model, const std::string& path,
                                        std::span<const std::string> patterns, std::string_view option) {
  if (patterns.empty()) return {};
  const Header header(path, names_of(model.variables), {});
  std::vector<std::string> names;
  for (const ColumnId c : match_columns(header, patterns, option)) names.push_back(header.names()[c]);
  return variables_named(model, names, option);
}

// The rows to score: a table, or for a family perhaps an alignment.
struct ScoredRows {
  ScoredRows(const ModelContent& content, const DataOptions& data) {
    if (content.family && is_alignment_file(data)) {
      alignment = read_sequences(data);
    } else {
      table = content.family ? read_family_table(content, data) : read_data_for(data, content.model);
    }
  }

  std::string identity() const {
    if (table) return fingerprint(table->data);
    std::uint64_t hash = 0;
    for (const std::string& letters : alignment.sequences)
      hash = hash_bytes(letters.data(), letters.size(), hash);
    return hex_digits(hash);
  }
  Scores scores(const ModelContent& content, const Computing& computing) const {
    if (!table) return score_family(content, alignment);
    return content.family ? score_family(content, *table) : score(content, *table, computing);
  }

  std::optional<LoadedData> table;
  Alignment alignment;
};

}  // namespace

SampleSummary sample(const SampleOptions& options) {
  WholeFile out("sample", options.out, options.force, {options.use.model, options.evidence.file});
  const ModelContent content = read_stored_model(options.use.model);
  const Distribution& model = content.model;
  const std::vector<Level> evidence = load_evidence(options.evidence, model);
  const Computing computing = computing_of(options.use, options.sweeps);
  RunIdentity identity = identity_of_rows("sample", content, computing);
  identity["--rows"] = std::to_string(options.rows);
  identity["the evidence"] = hex_digits(hash_bytes(evidence.data(), evidence.size() * sizeof(Level)));
  RowCheckpoint checkpoint(out.checkpoint(), std::move(identity), options.resume);
  Draws draws = sample(content, options.rows, evidence, computing);
  if (!options.evidence.file.empty())
    draws.notes.push_back(describe_evidence(name_evidence(evidence, model)));
  const Columns columns = DataContent::of(draws.rows).loaded.data.load_all();
  if (options.out.ends_with(".hpk")) {
    write_packed(out.staging(), model.variables, columns);
  } else if (content.family && has_fasta_ending(options.out)) {
    write_sequences(content, draws.rows, out.staging());
  } else {
    write_data_csv(out.staging(), model.variables, columns);
  }
  out.commit();
  checkpoint.remove();
  return std::move<SampleSummary&>(draws);
}

ScoreSummary score(const ScoreOptions& options) {
  std::optional<WholeFile> per_row;
  if (!options.per_row.empty())
    per_row.emplace("score", options.per_row, options.force,
                    std::vector{options.use.model, options.data.path});
  const ModelContent content = read_stored_model(options.use.model);
  ScoredRows rows(content, options.data);
  const Computing computing = computing_of(options.use);
  RunIdentity identity = identity_of_rows("score", content, computing);
  identity["the data"] = rows.identity();
  RowCheckpoint checkpoint(per_row ? per_row->checkpoint() : "", std::move(identity), options.resume);
  Scores scores = rows.scores(content, computing);
  if (per_row) {
    content.family ? write_sequence_scores(scores, std::move(rows.alignment.names), per_row->staging())
                   : write_row_scores(scores, per_row->staging());
    per_row->commit();
  }
  checkpoint.remove();
  return std::move<ScoreSummary&>(scores);
}

ImputeSummary impute(const ImputeOptions& options) {
  if (options.sweeps == 0) throw InputError("--sweeps is 0; give at least 1");
  if (options.out.ends_with(".hpk"))
    throw InputError("impute writes CSV; name a .csv file, and then pack that");
  WholeFile out("impute", options.out, options.force, {options.use.model, options.data.path});
  const ModelContent content = read_model(options.use.model);
  refuse_alignment(content, options.data, "impute");
  const auto require_unchanged = watch_file(options.data.path);
  const LoadedData loaded = read_data_for(options.data, content.model, true);
  const Computing computing = computing_of(options.use, options.sweeps);
  RunIdentity identity = identity_of_rows("impute", content.model, computing);
  identity["the data"] = fingerprint(loaded.data);
  identity["--draw"] = options.draw ? "1" : "0";
  RowCheckpoint checkpoint(out.checkpoint(), std::move(identity), options.resume);
  Imputation filled = impute(content, loaded, options.draw, computing);
  const Dataset& rows = DataContent::of(filled.completed).loaded.data;
  // Only a text file can be read a second time, for the columns that the model does not have.
  if (std::filesystem::is_regular_file(options.data.path) && !is_packed_file(options.data.path)) {
    write_completed_csv(out.staging(), options.data, loaded,
                        {rows.load_all(), rows.weights, std::move(filled.origins)});
    require_unchanged();
  } else {
    write_data_csv(out.staging(), rows.variables, rows.load_all(), rows.weights);
  }
  out.commit();
  checkpoint.remove();
  return std::move<ImputeSummary&>(filled);
}

QuerySummary query(const QueryOptions& options) {
  const ModelContent content = read_model(options.use.model);
  return query(content, load_evidence(options.evidence, content.model),
               match_variables(content.model, options.use.model, options.joint, "--joint"),
               options.most_probable, computing_of(options.use));
}

FittedSummary write_fitted_counts(const FittedOptions& options) {
  WholeFile out("fitted", options.out, options.force, {options.use.model, options.data.path});
  const ModelContent content = read_model(options.use.model, ModelParts::kRecord);
  refuse_alignment(content, options.data, "fitted");
  const std::vector<VariableId> margin =
      match_variables(content.model, options.use.model, options.margin, "--margin");
  const FittedTable table(content, read_data_for(options.data, content.model), margin, options.use.memory);
  write_fitted_table(table, out.staging());
  out.commit();
  FittedSummary summary = table.summary();
  note_cautions(content, summary.notes);
  return summary;
}

Comparison compare(const std::vector<std::string>& folders) {
  if (folders.size() < 2) throw InputError("give at least two model folders to compare");
  std::vector<Model> models;
  models.reserve(folders.size());
  for (const std::string& folder : folders)
    models.push_back(read_model(folder, ModelParts::kRecord).into_value());
  Comparison comparison = compare(models, folders);
  for (const Model& model : models) note_cautions(ModelContent::of(model), comparison.notes);
  return comparison;
}

}  // namespace hopfit
