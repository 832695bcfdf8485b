#include "io/file/whole_file.hpp"

#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>

#include "io/file/binary_file.hpp"
#include "io/file/output_file.hpp"
#include "text/fingerprint.hpp"
#include "text/model_files.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

constexpr const char* kMarkName = "user.hopfit";
std::array<std::atomic<const char*>, 16> temporary_paths;

void swap_temporary_path(const char* old, const char* path) {
  for (auto& slot : temporary_paths) {
    if (const char* expected = old; slot.compare_exchange_strong(expected, path)) return;
  }
}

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
  const auto is_file = [&](const char* part) { return equivalent(file, input / part, absent); };
  return std::ranges::any_of(kModelFiles, is_file) || std::ranges::any_of(kFamilyArrays, is_file) ||
         equivalent(file, input, absent);
}

// A file that is mounted on its own lies on another mount than its folder, which a link shows.
bool is_mounted(const std::filesystem::path& file) {
  const TemporaryFile probe(fmt::format("{}.link-{}", file.string(), getpid()));
  return link(file.c_str(), probe.path.c_str()) != 0 && errno == EXDEV;
}

}  // namespace

TemporaryFile::TemporaryFile(std::string name) : path(std::move(name)) {
  swap_temporary_path(nullptr, path.c_str());
}

TemporaryFile::~TemporaryFile() {
  unlink(path.c_str());
  swap_temporary_path(path.c_str(), nullptr);
}

void TemporaryFile::remove_all_now() noexcept {
  for (const char* path : temporary_paths) static_cast<void>(path != nullptr && unlink(path) == 0);
}

WholeFile::WholeFile(std::string command, const std::filesystem::path& path, bool force,
                     const std::vector<std::string>& inputs)
    : command_(std::move(command)), given_(path), target_(path), staging_(path) {
  std::error_code absent;
  if (is_directory(path, absent) || !path.has_filename())
    reject("the output '{}' is a folder; name a file", path.string());
  for (const std::string& input : inputs) {
    if (!is_part_of(path, input)) continue;
    reject("writing {} would destroy an input; name another file", path.string());
  }
  if (path == "-" || path == "/dev/stdout")
    reject("standard output carries the summary; name a file or a pipe");
  if (path.extension() == ".gz")
    reject("{} would not be compressed; leave out the .gz, and run gzip afterwards", path.string());
  if (is_other(path, absent)) return;
  if (!force && exists(path, absent) && file_size(path) > 0) read_mark();
  target_ = weakly_canonical(path, absent);
  if (is_mounted(target_))
    throw InputError(path.string() + " is a mount point, so it cannot be replaced; mount its folder instead");
  staging_ = unfinished_.emplace(fmt::format("{}.unfinished-{}", target_.string(), getpid())).path;
  try {
    write_file(staging_, "");
  } catch (const RunError&) {
    reject("cannot create {}; check that its folder exists and is writable", path.string());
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
  reject("{} exists, and is not as 'hopfit {}' wrote it; name another file, or add --force to replace it",
         given_.string(), command_);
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
