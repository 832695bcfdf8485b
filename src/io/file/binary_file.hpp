#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <utility>

#include "model/bytes.hpp"

namespace hopfit {

/// A file that is read and written at given offsets, without a buffer, from any number of threads. A
/// failure throws RunError with the path and the system's reason, or InputError if the file shrank.
class BinaryFile {
 public:
  enum class Mode : std::uint8_t { kRead, kUpdate, kCreate };

  BinaryFile(std::filesystem::path path, Mode mode);
  BinaryFile(BinaryFile&& other) noexcept
      : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  BinaryFile& operator=(BinaryFile&& other) noexcept;
  ~BinaryFile();

  const std::filesystem::path& path() const { return path_; }
  std::uint64_t size() const;

  void read(std::uint64_t offset, std::span<std::byte> into) const;
  Bytes read(std::uint64_t offset, std::size_t size) const;
  void write(std::uint64_t offset, std::span<const std::byte> bytes);
  void resize(std::uint64_t size);
  /// Waits until what was written is on the disk.
  void sync();
  /// Holds the file until it is closed. False only if another process holds it; some file systems never say.
  bool try_lock();

 private:
  [[noreturn]] void fail(const char* action) const;

  std::filesystem::path path_;
  int descriptor_;
};

/// Of the bytes.
std::string file_fingerprint(const std::filesystem::path& path);

}  // namespace hopfit
