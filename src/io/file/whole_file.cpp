#include "io/file/whole_file.hpp"

#include <fmt/core.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "hopfit/error.hpp"
#include "io/file/output_file.hpp"
#include "io/file/output_folder.hpp"
#include "io/fingerprint.hpp"

namespace hopfit {
namespace {

constexpr const char* kMarkName = "user.hopfit";

std::string mark_for(std::string_view command, const std::filesystem::path& file) {
  return fmt::format("{} {} {}", command, file_size(file), last_write_time(file).time_since_epoch().count());
}

bool have_same_bytes(const std::filesystem::path& a, const std::filesystem::path& b) {
  return file_size(a) == file_size(b) && file_fingerprint(a) == file_fingerprint(b);
}

std::filesystem::path unused_backup_name(const std::filesystem::path& file) {
  for (int number = 1;; ++number) {
    std::filesystem::path name = fmt::format("{}.~{}~", file.string(), number);
    if (!exists(symlink_status(name))) return name;
  }
}

bool is_part_of(const std::filesystem::path& file, const std::filesystem::path& input) {
  std::error_code absent;
  for (const char* part : kModelFiles) {
    if (equivalent(file, input / part, absent)) return true;
  }
  return equivalent(file, input, absent);
}

}  // namespace

WholeFile::WholeFile(std::string command, const std::filesystem::path& path, bool force,
                     const std::vector<std::string>& inputs)
    : command_(std::move(command)), given_(path), target_(path), staging_(path) {
  std::error_code absent;
  if (is_directory(path, absent) || !path.has_filename()) {
    throw InputError(fmt::format("the output '{}' is a folder; name a file", path.string()));
  }
  for (const std::string& input : inputs) {
    if (!is_part_of(path, input)) continue;
    throw InputError(fmt::format("writing {} would destroy an input; name another file", path.string()));
  }
  if (path == "-" || path == "/dev/stdout")
    throw InputError("standard output carries the summary; name a file or a pipe");
  if (path.extension() == ".gz")
    throw InputError(
        fmt::format("{} would not be compressed; leave out the .gz, and run gzip afterwards", path.string()));
  if (is_other(path, absent)) return;
  if (!force && exists(path, absent) && file_size(path) > 0) read_mark();
  target_ = weakly_canonical(path, absent);
  staging_ = fmt::format("{}.unfinished-{}", target_.string(), getpid());
  try {
    write_file(staging_, "");
  } catch (const RunError&) {
    throw InputError(
        fmt::format("cannot create {}; check that its folder exists and is writable", path.string()));
  }
}

void WholeFile::read_mark() {
  std::array<char, 128> mark{};
  if (getxattr(given_.c_str(), kMarkName, mark.data(), mark.size() - 1) < 0) {
    if_different_ = errno == ENOTSUP ? IfDifferent::kKeepOld : IfDifferent::kRefuse;
  } else if (mark.data() != mark_for(command_, given_)) {
    refuse_replacement();
  }
}

void WholeFile::refuse_replacement() const {
  throw InputError(fmt::format(
      "{} exists, and is not as 'hopfit {}' wrote it; name another file, or add --force to replace it",
      given_.string(), command_));
}

WholeFile::~WholeFile() {
  std::error_code ignored;
  if (staging_ != target_) std::filesystem::remove(staging_, ignored);
}

void WholeFile::commit() {
  if (staging_ == target_) return;
  const std::string mark = mark_for(command_, staging_);
  setxattr(staging_.c_str(), kMarkName, mark.data(), mark.size(), 0);  // without it, the file is only safer
  if (if_different_ != IfDifferent::kReplace && !have_same_bytes(staging_, target_)) {
    if (if_different_ == IfDifferent::kRefuse) refuse_replacement();
    std::filesystem::rename(target_, unused_backup_name(target_));
  }
  std::filesystem::rename(staging_, target_);
}

}  // namespace hopfit
