#pragma once

#include <optional>

#include "hopfit/options.hpp"
#include "hopfit/session.hpp"
#include "io/output_folder.hpp"
#include "parallel/checkpoint.hpp"

namespace hopfit {

/// The model folder of a run that can be stopped and resumed:
///
///     ResumableOutput output(options.output, session);  // checks --out before any work
///     ... load ...
///     output.start_checkpoint(identity);                // covers every later session.run()
///     ... fit, and write into output.staging() ...
///     output.commit();
class ResumableOutput {
 public:
  ResumableOutput(const OutputOptions& options, Session& session);
  ResumableOutput(const ResumableOutput&) = delete;
  ResumableOutput& operator=(const ResumableOutput&) = delete;
  ~ResumableOutput();

  void start_checkpoint(RunIdentity identity);
  std::filesystem::path staging() const { return folder_.staging(); }
  void commit();

 private:
  void end_checkpoint();

  OutputFolder folder_;
  Session& session_;
  bool resume_;
  std::optional<Checkpoint> checkpoint_;
};

}  // namespace hopfit
