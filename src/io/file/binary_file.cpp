#include "io/file/binary_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include <algorithm>
#include "io/file/text_input.hpp"
#include "text/fingerprint.hpp"

namespace hopfit {

BinaryFile::BinaryFile(std::filesystem::path path, Mode mode) : path_(std::move(path)) {
  const int access = mode == Mode::kRead ? O_RDONLY : O_RDWR;
  descriptor_ =
      open(path_.c_str(), access | O_CLOEXEC | (mode == Mode::kCreate ? O_CREAT | O_TRUNC : 0), 0666);
  if (descriptor_ < 0) fail(mode == Mode::kRead ? "read" : "write");
}

BinaryFile& BinaryFile::operator=(BinaryFile&& other) noexcept {
  std::swap(path_, other.path_);
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

BinaryFile::~BinaryFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::uint64_t BinaryFile::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail("read");
  return status.st_size;
}

void BinaryFile::read(std::uint64_t offset, std::span<std::byte> into) const {
  while (!into.empty()) {
    const ssize_t count = pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail("read");
    if (count == 0) refuse_changed(path_.string());
    into = into.subspan(count);
    offset += count;
  }
}

Bytes BinaryFile::read(std::uint64_t offset, std::size_t size) const {
  Bytes bytes(size);
  read(offset, bytes);
  return bytes;
}

void BinaryFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail("write");
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void BinaryFile::resize(std::uint64_t size) {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail("write");
}

void BinaryFile::sync() {
  if (fsync(descriptor_) != 0) fail("write");
}

bool BinaryFile::try_lock() { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

void BinaryFile::fail(const char* action) const {
  const std::string reason = std::generic_category().message(errno);
  throw RunError(fmt::format("cannot {} {}: {}", action, path_.string(), reason));
}

std::string file_fingerprint(const std::filesystem::path& path) {
  constexpr std::uint64_t kChunk = 1 << 18;
  const BinaryFile file(path, BinaryFile::Mode::kRead);
  const std::uint64_t size = file.size();
  std::uint64_t hash = 0;
  for (std::uint64_t at = 0; at < size; at += kChunk) {
    const auto bytes = file.read(at, std::min(kChunk, size - at));
    hash = hash_bytes(bytes.data(), bytes.size(), hash);
  }
  return hex_digits(hash);
}

}  // namespace hopfit
