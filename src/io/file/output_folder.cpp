#include "io/file/output_folder.hpp"

#include <algorithm>
#include <array>

#include "io/file/binary_file.hpp"
#include "io/file/output_file.hpp"
#include "io/file/text_input.hpp"
#include "text/fingerprint.hpp"
#include "text/json.hpp"
#include "text/model_files.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

namespace fs = std::filesystem;

/// A run shorter than this is cheaper to repeat after a power cut than to wait for the disk every time.
constexpr std::chrono::seconds kWorthSyncing{5};

fs::path resolve_folder(const std::string& path) {
  const fs::path folder = fs::weakly_canonical(fs::absolute(path));
  return folder.has_filename() ? folder : folder.parent_path();
}

bool holds_model(const fs::path& folder) {
  return (fs::exists(folder / "parameters.csv") || fs::exists(folder / kCouplingsFile)) &&
         fs::exists(folder / "variables.csv");
}

Json recorded_extras(const fs::path& folder) try {
  return read_json(folder / "run.json")["extra_files"];
} catch (const InputError&) {
  return {};  // a model written by hand has no record
}

bool is_as_written(const fs::path& file) {
  const Json recorded = recorded_extras(file.parent_path())[file.filename().string()];
  return !recorded.is_null() && fs::is_regular_file(file) && recorded.string() == file_fingerprint(file);
}

bool ends_with_its_model(const fs::path& file) {
  const std::string name = file.filename().string();
  return is_listed_file(name, kModelFiles) ||
         (is_listed_file(name, kExtraTables, kFamilyArrays) && is_as_written(file));
}

[[noreturn]] void refuse_out(const OutputOptions& options, std::string_view reason) {
  reject("--out {} {}", options.path, reason);
}

}  // namespace

OutputFolder::OutputFolder(const OutputOptions& options, std::vector<std::string> extras)
    : options_(options), extras_(std::move(extras)) {
  if (options.path.empty()) reject("--out is needed: name a folder for the model");
  try {
    target_ = resolve_folder(options.path);
    work_ = target_.string() + ".unfinished";
    check_target();
    claim_work_folder();
    check_target();  // a folder that a killed run was replacing may be back
    check_extras();
    check_checkpoint();
  } catch (const InputError&) {
    tidy();
    throw;
  } catch (const fs::filesystem_error& error) {
    tidy();
    refuse_out(options,
               fmt::format("cannot be written: {}: {}", error.path1().string(), error.code().message()));
  } catch (const RunError& error) {
    refuse_out(options, fmt::format("cannot be used: {}", error.what()));
  }
}

OutputFolder::~OutputFolder() { tidy(); }

void OutputFolder::check_target() const {
  if (!fs::exists(target_)) return;
  if (!fs::is_directory(target_)) refuse_out(options_, "is a file; name a folder");
  if (fs::equivalent(target_, "."))
    refuse_out(options_, "is the current folder; name a new folder inside it");
  if (fs::is_empty(target_)) return;
  if (!holds_model(target_))
    refuse_out(options_, "holds files that are not a model; name a new or empty folder");
  if (!options_.force) refuse_out(options_, "already holds a finished model; add --force to replace it");
}

void OutputFolder::claim_work_folder() {
  fs::create_directories(work_);
  BinaryFile lock(work_ / "lock", BinaryFile::Mode::kCreate);
  if (!lock.try_lock())
    refuse_out(options_, "is being written by another run; wait for it, or name another folder");
  lock_ = std::move(lock);
  if (fs::exists(replaced()) && !fs::exists(target_)) fs::rename(replaced(), target_);
  fs::remove_all(replaced());
  fs::remove_all(staging());
  fs::create_directory(staging());
  // No rename can replace a full folder, but an obstacle to moving the target is reported before that one.
  std::error_code obstacle;
  if (fs::exists(target_)) fs::rename(target_, work_, obstacle);
  if (!obstacle || obstacle == std::errc::directory_not_empty || obstacle == std::errc::file_exists) return;
  refuse_out(options_, fmt::format("cannot be replaced ({}), as a mount point or a folder of a container's "
                                   "image cannot; name a new folder inside it",
                                   obstacle.message()));
}

void OutputFolder::check_checkpoint() const {
  if (options_.resume || options_.force || !fs::exists(checkpoint())) return;
  refuse_out(options_,
             "has the checkpoint of an unfinished run; add --resume to go on, or --force to start afresh");
}

void OutputFolder::check_extras() const {
  for (const std::string& name : extras_) {
    if (!fs::exists(target_ / name) || is_as_written(target_ / name)) continue;
    refuse_out(options_, fmt::format("holds a file {} that was added or edited, and would be overwritten; "
                                     "move it, or name another folder",
                                     name));
  }
}

// They are linked rather than moved, so that one folder or the other has them at every moment.
void OutputFolder::carry_over_other_files() const {
  using enum fs::copy_options;
  for (const fs::directory_entry& entry : fs::directory_iterator(target_)) {
    const fs::path name = entry.path().filename();
    if (fs::exists(staging() / name) || ends_with_its_model(entry.path())) continue;
    fs::copy(entry.path(), staging() / name, recursive | copy_symlinks | create_hard_links);
  }
}

void OutputFolder::record_extras() const {
  Json hashes = recorded_extras(target_);  // of those that are carried over
  if (hashes.is_null() && extras_.empty()) return;
  if (hashes.is_null()) hashes = Json::object();
  for (const std::string& name : extras_) {
    if (fs::exists(staging() / name)) hashes.set(name, file_fingerprint(staging() / name));
  }
  const fs::path record = staging() / "run.json";
  write_file(record, read_json(record).set("extra_files", std::move(hashes)).dump());
}

void OutputFolder::commit() try {
  record_extras();
  if (std::chrono::steady_clock::now() - started_ > kWorthSyncing) {
    for (const auto& entry : fs::directory_iterator(staging()))
      BinaryFile(entry, BinaryFile::Mode::kRead).sync();
  }
  check_target();
  check_extras();
  if (fs::exists(target_)) {
    carry_over_other_files();
    fs::permissions(staging(), fs::status(target_).permissions());
    fs::rename(target_, replaced());
  }
  fs::rename(staging(), target_);
  fs::remove(checkpoint());
} catch (const fs::filesystem_error& error) {
  throw RunError(fmt::format("cannot put {} in place: {}: {}", options_.path, error.path1().string(),
                             error.code().message()));
}

void OutputFolder::tidy() noexcept {
  if (!lock_) return;
  std::error_code ignored;
  if (fs::exists(target_, ignored)) {
    fs::remove_all(replaced(), ignored);
  } else {
    fs::rename(replaced(), target_, ignored);
  }
  fs::remove_all(staging(), ignored);
  fs::remove(lock_->path(), ignored);
  lock_.reset();
  fs::remove(work_, ignored);  // fails, as it should, while the checkpoint is there
}

}  // namespace hopfit
