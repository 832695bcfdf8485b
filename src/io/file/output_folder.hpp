#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "hopfit/options.hpp"
#include "io/file/binary_file.hpp"

namespace hopfit {

/// A model folder DIR that appears whole or not at all. Until commit(), everything lies beside it:
///
///     DIR.unfinished/checkpoint    the batches done so far
///     DIR.unfinished/new/          the files being written
///
/// Only a model folder is ever replaced, and its files that are no part of a model are carried over.
/// Extra files, such as data.csv, have names that users give their own too. So run.json keeps their hashes,
/// and one is replaced or removed only while it is as hopfit wrote it.
class OutputFolder {
 public:
  /// Throws InputError if the result could not be saved there, or if saving it would lose something.
  /// `extras` names the files that may be written besides the model's.
  explicit OutputFolder(const OutputOptions& options, std::vector<std::string> extras = {});
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  /// Removes what was staged, but keeps the checkpoint of a run that was not committed.
  ~OutputFolder();

  /// The existing folder to write the files in.
  std::filesystem::path staging() const { return work_ / "new"; }
  std::filesystem::path checkpoint() const { return work_ / "checkpoint"; }

  /// Puts the folder in place and removes the checkpoint.
  void commit();

 private:
  std::filesystem::path replaced() const { return work_ / "old"; }
  void claim_work_folder();
  void check_target() const;
  void check_checkpoint() const;
  void check_extras() const;
  void carry_over_other_files() const;
  void record_extras() const;
  void tidy() noexcept;

  OutputOptions options_;
  std::vector<std::string> extras_;
  std::filesystem::path target_;
  std::filesystem::path work_;
  std::optional<BinaryFile> lock_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace hopfit
