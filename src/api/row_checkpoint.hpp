#pragma once

#include <optional>

#include "hopfit/use.hpp"
#include "io/checkpoint/checkpoint_file.hpp"
#include "model/distribution.hpp"

namespace hopfit {

struct Crew;

/// While it lives, this thread's session saves the rows that it draws, scores or fills, and can be stopped.
/// Outside a session, or with an empty path, it does nothing.
class RowCheckpoint {
 public:
  /// Goes on from a checkpoint of this very run. One that the same command left with other inputs is dropped,
  /// or refused if `must_resume`. Any other is refused.
  RowCheckpoint(std::filesystem::path path, RunIdentity identity, bool must_resume);
  RowCheckpoint(const RowCheckpoint&) = delete;
  RowCheckpoint& operator=(const RowCheckpoint&) = delete;
  ~RowCheckpoint();

  /// Once the output is in place.
  void remove();

 private:
  Crew* crew_;  // null if it does nothing
  std::optional<CheckpointFile> file_;
};

/// What every command's rows depend on.
RunIdentity identity_of_rows(std::string command, const Distribution& model, const Computing& computing);

}  // namespace hopfit
