#include "api/family_folder.hpp"

#include <algorithm>
#include <cmath>

#include "family/family_content.hpp"
#include "io/file/npy_file.hpp"
#include "text/model_files.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// What run.json holds, before the arrays are read.
struct FamilyRecord {
  Family family;
  FitSummary summary{};
  std::size_t kept = 0, dropped = 0;
};

FamilyRecord read_family_record(const std::filesystem::path& folder, const Json& run) try {
  FamilyRecord record{family_from_record(run)};
  for (const Json& note : run["notes"].items()) record.summary.notes.push_back(note.string());
  for (const Json& warning : run["warnings"].items()) record.summary.warnings.push_back(warning.string());
  record.kept = recorded_count(run["sequences"]);
  record.dropped = recorded_count(run["dropped_sequences"]);
  return record;
} catch (const InputError& error) {
  reject("{}: {}; copy the folder again", (folder / "run.json").string(), error.what());
}

void read_finite(const std::filesystem::path& path, const NpyShape& shape, std::vector<float>& values) {
  read_npy(path, shape, values);
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
    reject("{} holds a number that is not finite; copy it again", path.string());
}

void read_sequences(const std::filesystem::path& folder, FamilyRecord& record) {
  Family& family = record.family;
  read_npy(folder / kSequencesFile, {record.kept, family.sites.size()}, family.sequences.letters);
  read_npy(folder / kNeighboursFile, {record.kept + record.dropped}, family.neighbours);
  const auto is_letter = [&](std::uint8_t code) {
    return code < family.potts.levels || code == LetterMatrix::kGap;
  };
  if (!std::ranges::all_of(family.sequences.letters, is_letter) || family.weights().size() != record.kept)
    reject("{}: {} or {} is damaged; copy the folder again", folder.string(), kSequencesFile,
           kNeighboursFile);
}

}  // namespace

std::vector<std::string> family_files() {
  return {"contacts.csv", kFieldsFile, kCouplingsFile, kSequencesFile, kNeighboursFile};
}

void write_family_arrays(const Family& family, const std::filesystem::path& folder) {
  const PottsModel& potts = family.potts;
  write_npy(folder / kFieldsFile, {potts.sites, potts.levels}, potts.fields);
  write_npy(folder / kCouplingsFile, {potts.pair_count(), potts.levels, potts.levels}, potts.couplings);
  write_npy(folder / kSequencesFile, {family.sequences.rows(), potts.sites}, family.sequences.letters);
  write_npy(folder / kNeighboursFile, {family.neighbours.size()}, family.neighbours);
}

ModelContent read_family_folder(const std::filesystem::path& folder, Json run) {
  FamilyRecord record = read_family_record(folder, run);
  PottsModel& potts = record.family.potts;
  read_finite(folder / kFieldsFile, {potts.sites, potts.levels}, potts.fields);
  read_finite(folder / kCouplingsFile, {potts.pair_count(), potts.levels, potts.levels}, potts.couplings);
  read_sequences(folder, record);
  ModelContent content = family_content(std::move(record.family), std::move(record.summary));
  content.stored_run = std::move(run);
  return content;
}

}  // namespace hopfit
