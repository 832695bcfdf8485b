#pragma once

#include <optional>

#include "hopfit/options.hpp"
#include "hopfit/session.hpp"
#include "io/checkpoint/checkpoint_file.hpp"
#include "io/file/output_folder.hpp"
#include "text/json.hpp"

namespace hopfit {

/// The model folder of a run that can be stopped and resumed:
///
///     ResumableOutput output(options.output, session);  // checks --out before any work
///     ... load ...
///     output.start_checkpoint(identity, notes);         // covers every later run_batches()
///     ... fit, and write into output.staging() ...
///     output.commit(run);
class ResumableOutput {
 public:
  ResumableOutput(const OutputOptions& options, Session& session, std::vector<std::string> extras = {});
  ResumableOutput(const ResumableOutput&) = delete;
  ResumableOutput& operator=(const ResumableOutput&) = delete;
  ~ResumableOutput();

  /// With --resume, throws AlreadyFinished if the folder holds this very run's model.
  void start_checkpoint(RunIdentity identity, std::vector<std::string>& notes);
  std::filesystem::path staging() const { return folder_.staging(); }
  /// Writes run.json with the identity added, and puts the folder in place.
  void commit(Json run);

 private:
  void end_checkpoint();
  [[noreturn]] void refuse_finished_run() const;

  OutputOptions options_;
  OutputFolder folder_;
  Session& session_;
  RunIdentity identity_;
  std::optional<CheckpointFile> checkpoint_;
};

}  // namespace hopfit
