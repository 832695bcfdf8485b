#pragma once

#include <optional>

#include "fit/model_content.hpp"
#include "hopfit/use.hpp"
#include "io/checkpoint/checkpoint_file.hpp"

namespace hopfit {

struct Crew;

/// While it lives, this thread's session saves the rows that it draws, scores or fills, and can be stopped.
/// Outside a session it does nothing.
class RowCheckpoint {
 public:
  /// Goes on from a checkpoint of this very run. One that the same command left with other inputs is dropped,
  /// or refused if `must_resume`. Any other is refused. With an empty path the checkpoint goes in the
  /// working folder, and is written only if the run is stopped or `must_resume`.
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
RunIdentity identity_of_rows(std::string command, const ModelContent& content, const Computing& computing);

}  // namespace hopfit
