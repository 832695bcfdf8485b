#include "api/save_model.hpp"

#include "api/family_folder.hpp"
#include "api/model_tables.hpp"
#include "hopfit/files.hpp"
#include "io/csv/write_rows.hpp"
#include "io/file/output_file.hpp"
#include "io/models/model_folder.hpp"
#include "machine/scratch_folder.hpp"
#include "machine/stopwatch.hpp"
#include "parallel/crew.hpp"
#include "text/model_rows.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

void write_model_files(const ModelContent& content, const std::filesystem::path& folder) {
  if (content.family) {
    write_rows(VariableRows(content.model), folder / "variables.csv");
    write_family_arrays(*content.family, folder);
  } else {
    write_model_folder(content.model, folder);
  }
  write_regions(content, folder);
  write_selection_tables(content, folder);
}

}  // namespace

std::vector<std::string> extras_of_fit(const DataOptions& data) {
  if (data.ordinal.empty() && data.numeric.empty()) return {"nodes.csv"};
  return {"nodes.csv", "coefficients.csv"};
}

void save_run(const ModelContent& content, const Json& settings, const Session& session, Json seconds,
              ResumableOutput& output) {
  Stopwatch clock;
  write_model_files(content, output.staging());
  seconds.add("write", clock.lap());
  Json run = content.run_json(settings);
  const Crew& crew = Crew::of(session);
  run.add("ranks", session.ranks()).add("threads", session.threads());
  run.add("batches_by_rank", crew.batches_by_rank).add("batches_resumed", crew.batches_resumed);
  run.add("seconds", std::move(seconds));
  output.commit(std::move(run));
}

void save_model(const Model& model, const std::string& folder, bool force) {
  const ModelContent& content = ModelContent::stored(model);
  std::vector<std::string> extras;
  extras.reserve(content.tables.size() + 2);
  for (const auto& [name, frame] : content.tables) extras.push_back(name + ".csv");
  if (content.nodes) extras.emplace_back("nodes.csv");
  if (content.lists_generators) extras.emplace_back("model.txt");
  if (content.family) extras = family_files();
  OutputFolder out({folder, force}, extras);
  write_model_files(content, out.staging());
  // The folder lists its own extra files.
  const Json stored = content.run_json();
  Json run = Json::object();
  for (const auto& [key, value] : stored.members()) {
    if (key != "extra_files") run.add(key, value);
  }
  write_file(out.staging() / "run.json", run.dump());
  out.commit();
}

ModelFiles to_files(const Model& model) {
  const ScratchFolder scratch;
  save_model(model, (scratch / "model").string());
  ModelFiles files;
  for (const auto& entry : std::filesystem::directory_iterator(scratch / "model")) {
    std::string& bytes = files[entry.path().filename().string()];
    bytes.resize(entry.file_size());
    BinaryFile(entry.path(), BinaryFile::Mode::kRead).read(0, std::as_writable_bytes(std::span(bytes)));
  }
  return files;
}

Model from_files(const ModelFiles& files) {
  const ScratchFolder scratch;
  for (const auto& [name, text] : files) {
    if (name.empty() || name.starts_with('.') || std::filesystem::path(name).filename() != name)
      reject("{} is not the name of a model's file", quote(name));
    write_file(scratch / name, text);
  }
  return load_model(scratch.path().string());
}

}  // namespace hopfit
