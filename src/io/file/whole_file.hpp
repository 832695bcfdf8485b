#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace hopfit {

/// An output file that appears whole or not at all. A device or named pipe is written directly.
///
/// A sample cannot be told from a user's data by its contents. So each output is marked, in an extended
/// attribute, with the command that wrote it, and only that command replaces it, while it is unchanged. Where
/// the file system has no such attributes, the old file is kept as NAME~.
class WholeFile {
 public:
  /// Throws InputError if `path` cannot be written, or is one of the files of `inputs`, which may be model
  /// folders, or, without `force`, is not the command's to replace.
  WholeFile(std::string command, const std::filesystem::path& path, bool force,
            const std::vector<std::string>& inputs);
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;
  ~WholeFile();

  /// Where to write.
  const std::filesystem::path& staging() const { return staging_; }
  void commit();

 private:
  void check_replacement(const std::filesystem::path& path);

  std::string command_;
  std::filesystem::path target_, staging_;
  bool keeps_old_ = false;
};

}  // namespace hopfit
