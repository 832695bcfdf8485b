#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace hopfit {

/// A file that is removed with this object, or by remove_all_now(), which a signal handler may call.
class TemporaryFile {
 public:
  explicit TemporaryFile(std::string name);
  TemporaryFile(const TemporaryFile&) = delete;
  ~TemporaryFile();
  static void remove_all_now() noexcept;

  const std::string path;
};

/// An output file that appears whole or not at all. A device or named pipe is written directly.
///
/// A sample cannot be told from a user's data by its contents. So each output is marked, in an extended
/// attribute, with the command that wrote it, and only that command replaces it, while it is unchanged. A
/// file without a mark may be a copy, so it is compared with the new one. Where the file system has no such
/// attributes, an old file that differs is kept as NAME.~1~.
class WholeFile {
 public:
  /// Throws InputError if `path` cannot be written, or is one of the files of `inputs`, which may be model
  /// folders, or, without `force`, is not the command's to replace.
  WholeFile(std::string command, const std::filesystem::path& path, bool force,
            const std::vector<std::string>& inputs);

  /// Where the run that writes it keeps its progress; empty for a device or a pipe.
  std::filesystem::path checkpoint() const {
    return staging_ == target_ ? std::string() : target_.string() + ".unfinished/checkpoint";
  }
  /// Where to write.
  const std::filesystem::path& staging() const { return staging_; }
  /// Throws InputError if it would replace an unmarked file that differs.
  void commit();

 private:
  enum class IfDifferent : std::uint8_t { kReplace, kRefuse, kKeepOld };

  void read_mark();
  [[noreturn]] void refuse_replacement() const;

  std::string command_;
  std::filesystem::path given_, target_, staging_;
  std::optional<TemporaryFile> unfinished_;
  IfDifferent if_different_ = IfDifferent::kReplace;
};

}  // namespace hopfit
