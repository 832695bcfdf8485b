#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace hopfit {

/// An output file that appears whole or not at all. A device or named pipe is written directly.
class WholeFile {
 public:
  /// Throws InputError if `path` cannot be written, or is one of the files of `inputs`,
  /// which may be model folders.
  WholeFile(const std::filesystem::path& path, const std::vector<std::string>& inputs);
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;
  ~WholeFile();

  /// Where to write.
  const std::filesystem::path& staging() const { return staging_; }
  void commit();

 private:
  std::filesystem::path target_, staging_;
};

}  // namespace hopfit
