#include "api/row_checkpoint.hpp"

#include <fmt/core.h>

#include "parallel/crew.hpp"
#include "text/fingerprint.hpp"

namespace hopfit {

RowCheckpoint::RowCheckpoint(std::filesystem::path path, RunIdentity identity, bool must_resume)
    : crew_(path.empty() ? nullptr : dynamic_cast<Crew*>(Runner::current())) {
  constexpr std::chrono::seconds kQuickRun{2};
  if (crew_ == nullptr) return;
  identity[kVersionKey] = HOPFIT_VERSION;
  if (const auto folder = path.parent_path(); exists(folder) && !is_directory(folder))
    throw InputError(fmt::format(
        "the file {} is where a checkpoint would go; move it, or name another output", folder.string()));
  try {
    file_.emplace(path, identity, kQuickRun);
  } catch (const ChangedRun&) {
    if (must_resume) throw;
    std::filesystem::remove(path);
    file_.emplace(std::move(path), std::move(identity), kQuickRun);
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

}  // namespace hopfit
