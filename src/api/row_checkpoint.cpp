#include "api/row_checkpoint.hpp"

#include <fmt/core.h>

#include "family/family.hpp"
#include "parallel/crew.hpp"
#include "text/fingerprint.hpp"

namespace hopfit {

namespace {

// Named after the run, so that many can share a folder.
std::filesystem::path place_without_output(const RunIdentity& identity) {
  const Bytes bytes =
      to_bytes(std::vector<std::pair<std::string, std::string>>(identity.begin(), identity.end()));
  return fmt::format("hopfit-{}-{}.unfinished/checkpoint", identity.at(kCommandKey),
                     hex_digits(hash_bytes(bytes.data(), bytes.size())));
}

}  // namespace

RowCheckpoint::RowCheckpoint(std::filesystem::path path, RunIdentity identity, bool must_resume)
    : crew_(dynamic_cast<Crew*>(Runner::current())) {
  constexpr std::chrono::seconds kQuickRun{2};
  if (crew_ == nullptr) return;
  const std::chrono::seconds delay = path.empty() && !must_resume ? CheckpointFile::kUntilStopped : kQuickRun;
  if (path.empty()) path = place_without_output(identity);
  identity[kVersionKey] = HOPFIT_VERSION;
  if (const auto folder = path.parent_path(); exists(folder) && !is_directory(folder))
    throw InputError(fmt::format(
        "the file {} is where a checkpoint would go; move it, or name another output", folder.string()));
  try {
    file_.emplace(path, identity, delay);
  } catch (const ChangedRun&) {
    if (must_resume) throw;
    std::filesystem::remove(path);
    file_.emplace(std::move(path), std::move(identity), delay);
  }
  crew_->checkpoint = &*file_;
}

RowCheckpoint::~RowCheckpoint() {
  if (crew_ != nullptr) crew_->checkpoint = nullptr;
}

void RowCheckpoint::remove() {
  if (!file_) return;
  std::error_code ignored;  // the folder may hold more, or never have been made
  std::filesystem::remove(file_->path(), ignored);
  if (is_directory(file_->path().parent_path(), ignored))
    std::filesystem::remove(file_->path().parent_path(), ignored);
}

RunIdentity identity_of_rows(std::string command, const Distribution& model, const Computing& computing) {
  const Bytes rest = to_bytes(fingerprint(model.terms), model.impossible, model.log_scale);
  const std::uint64_t hash = hash_bytes(model.parameters.data(), model.parameters.size() * sizeof(double),
                                        hash_bytes(rest.data(), rest.size()));
  return {{kCommandKey, std::move(command)},
          {"the model", hex_digits(hash)},
          {"--memory", fmt::format("{}", computing.memory)},
          {"--seed", std::to_string(computing.seed)},
          {"--sweeps", std::to_string(computing.sweeps)}};
}

RunIdentity identity_of_rows(std::string command, const ModelContent& content, const Computing& computing) {
  RunIdentity identity = identity_of_rows(std::move(command), content.model, computing);
  if (!content.family) return identity;
  for (const std::vector<float>* numbers : {&content.family->potts.fields, &content.family->potts.couplings})
    identity["the model"] += hex_digits(hash_bytes(numbers->data(), numbers->size() * sizeof(float)));
  return identity;
}

}  // namespace hopfit
