#include "api/resumable_output.hpp"

#include <fmt/core.h>

#include "io/file/output_file.hpp"
#include "io/file/text_input.hpp"
#include "parallel/crew.hpp"
#include "text/json.hpp"

namespace hopfit {
namespace {

/// A run that was killed just after its folder appeared, or is requeued then, comes back with --resume.
bool resumes_finished_run(const OutputOptions& options) {
  std::error_code unreadable;
  return options.resume && !options.force &&
         std::filesystem::exists(std::filesystem::path(options.path) / "run.json", unreadable);
}

/// Such a run may look at the finished folder. It never gets as far as replacing it.
OutputOptions admitting_finished_run(OutputOptions options) {
  options.force |= resumes_finished_run(options);
  return options;
}

}  // namespace

ResumableOutput::ResumableOutput(const OutputOptions& options, Session& session,
                                 std::vector<std::string> extras)
    : options_(options), folder_(admitting_finished_run(options), std::move(extras)), session_(session) {}

ResumableOutput::~ResumableOutput() { end_checkpoint(); }

void ResumableOutput::start_checkpoint(RunIdentity identity, std::vector<std::string>& notes) {
  identity_ = std::move(identity);
  identity_[kVersionKey] = HOPFIT_VERSION;
  if (resumes_finished_run(options_)) refuse_finished_run();
  if (!options_.resume) std::filesystem::remove(folder_.checkpoint());
  Crew::of(session_).checkpoint = &checkpoint_.emplace(folder_.checkpoint(), identity_);
  if (checkpoint_->is_outdated())
    notes.emplace_back(
        "The checkpoint was from another version of hopfit, so its batches were fitted again.");
}

void ResumableOutput::refuse_finished_run() const {
  const Json run = read_json(std::filesystem::path(options_.path) / "run.json");
  RunIdentity finished;
  if (!run["identity"].is_null()) {
    for (const Json::Member& member : run["identity"].members()) finished[member.key] = member.value.string();
  }
  std::string fault = finished.empty() ? "another command made it" : list_changes(finished, identity_);
  const Json& unconverged = run["statuses"]["unconverged"];
  const bool has_failed = (unconverged.is_number() && unconverged.number() > 0) ||
                          (!run["converged"].is_null() && !run["converged"].boolean());
  if (fault.empty() && has_failed) fault = "it did not converge";
  if (!fault.empty()) {
    throw InputError(fmt::format("--out {} already holds a finished model, but {}; add --force to replace it",
                                 options_.path, fault));
  }
  // A checkpoint of some other run, started with --force, is refused here rather than removed.
  std::filesystem::remove(CheckpointFile(folder_.checkpoint(), identity_).path());
  throw AlreadyFinished(fmt::format("{} already holds this run's finished model.", options_.path));
}

void ResumableOutput::commit(Json run) {
  end_checkpoint();
  Json identity = Json::object();
  for (const auto& [name, value] : identity_) identity.add(name, value);
  write_file(staging() / "run.json", run.add("identity", std::move(identity)).dump());
  folder_.commit();
}

void ResumableOutput::end_checkpoint() {
  Crew::of(session_).checkpoint = nullptr;
  checkpoint_.reset();
}

}  // namespace hopfit
