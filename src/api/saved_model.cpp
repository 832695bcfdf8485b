#include "api/saved_model.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "api/family_folder.hpp"
#include "api/model_tables.hpp"
#include "family/family_content.hpp"
#include "fit/coefficient_table.hpp"
#include "fit/dependence_notes.hpp"
#include "hopfit/error.hpp"
#include "hopfit/files.hpp"
#include "input/levels.hpp"
#include "io/dataset/data_file.hpp"
#include "io/file/binary_file.hpp"
#include "io/file/text_input.hpp"
#include "io/models/model_folder.hpp"
#include "io/models/uai.hpp"
#include "text/json.hpp"
#include "text/text.hpp"

namespace hopfit {
namespace {

bool ends_with_line_break(const std::filesystem::path& path) {
  const BinaryFile file(path, BinaryFile::Mode::kRead);
  return file.size() > 0 && file.read(file.size() - 1, 1)[0] == std::byte{'\n'};
}

// A number that is cut short is still a number, so only a line break or a status shows that a line is whole.
void refuse_cut_parameters(const std::filesystem::path& path, double recorded) {
  if (recorded == 0 || !is_regular_file(path) || ends_with_line_break(path)) return;
  const std::string text = read_text(path);
  const std::size_t lines = std::max<std::size_t>(split_lines(text).size(), 1);
  const auto ends_text = [&](std::string_view end) { return text.ends_with(end); };
  if (static_cast<double>(lines) > recorded || ends_text("\r") ||
      std::ranges::any_of(kStatusNames, ends_text))
    return;
  throw InputError(
      fmt::format("{}, line {}: the file is cut short here, with {} of the {:.0f} parameters that run.json "
                  "counts; copy it "
                  "again, or if you removed the rest, end the line with a line break",
                  path.string(), lines, lines - 1, recorded));
}

void read_record(const std::filesystem::path& folder, ModelContent& content) {
  try {
    content.record = RunRecord::from(content.stored_run);
  } catch (const InputError& error) {
    reject("{}: {}; fit the model again, or remove the file", (folder / "run.json").string(), error.what());
  }
  const RunRecord& record = content.record;
  content.summary.method = record.method;
  content.summary.observations = std::isnan(record.observations) ? 0 : record.observations;
  content.summary.notes = record.notes;
  summarise_design(record, content.summary);
  if (record.has_likelihood()) content.summary.statistics = record.statistics;
}

ModelContent read_folder(const std::filesystem::path& folder, ModelParts parts) {
  ModelContent content;
  if (exists(folder / "run.json")) content.stored_run = read_json(folder / "run.json");
  const Json& run = content.stored_run;
  const double format = run["format"].is_number() ? run["format"].number() : kModelFolderFormat;
  if (format > kFamilyFolderFormat)
    reject("{} has format {}, and this hopfit reads up to format {}; use a later hopfit", folder.string(),
           format, kFamilyFolderFormat);
  if (format == kFamilyFolderFormat) return read_family_folder(folder, run);
  const double recorded = run["parameters"].is_number() ? run["parameters"].number() : 0;
  if (run["equations"].is_string() && run["equations"].string() == "failed")
    content.cautions.emplace_back(kFailedFit);
  const std::filesystem::path file = folder / "parameters.csv";
  refuse_cut_parameters(file, recorded);
  std::size_t listed = 0;
  content.model = read_model_folder(folder, &listed);
  if (run["log_scale"].is_number()) content.model.log_scale = run["log_scale"].number();
  if (static_cast<double>(listed) < recorded) {
    content.cautions.push_back(
        fmt::format("{} lists {} parameters, and run.json counts {:.0f}. The others are taken as zero; "
                    "if you did not remove them, copy the folder again.",
                    file.string(), listed, recorded));
  }
  if (parts >= ModelParts::kRecord) read_record(folder, content);
  if (parts >= ModelParts::kRegions) read_regions(folder, content);
  if (parts >= ModelParts::kAll) read_selection_tables(folder, content);
  return content;
}

}  // namespace

ModelContent read_stored_model(const std::string& path, ModelParts parts) {
  std::error_code absent;
  if (std::filesystem::is_directory(path, absent)) return read_folder(path, parts);
  if (!std::filesystem::exists(path, absent))
    reject("there is no {}; name a model folder or a .uai file", path);
  ModelContent content;
  content.model = parse_uai(read_text(path), path);
  return content;
}

ModelContent read_model(const std::string& path, ModelParts parts) {
  ModelContent content = read_stored_model(path, parts);
  if (content.family) return with_terms(std::move(content));
  return content;
}

Model load_model(const std::string& path) {
  ModelContent content = read_stored_model(path, ModelParts::kAll);
  if (content.family) return std::move(content).into_value();
  std::ranges::copy(content.cautions, std::back_inserter(content.summary.warnings));
  summarise_estimates(content.model, content.summary);
  if (const auto table = content.tables.find("coefficients"); table != content.tables.end())
    summarise_coefficients(content.model, table->second, content.summary);
  return std::move(content).into_value();
}

void note_cautions(const ModelContent& content, std::vector<std::string>& notes) {
  for (const std::string& caution : content.cautions) notes.push_back("Warning: " + caution);
}

LoadedData read_data_for(const DataOptions& options, const Distribution& model, bool to_complete) {
  DataOptions reading = options;
  keep_labels_of(model.variables, reading);
  return load_data_for(*open_data(reading), reading, model.variables, to_complete);
}

}  // namespace hopfit
