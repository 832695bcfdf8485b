#include "io/file/whole_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "hopfit/error.hpp"
#include "io/file/output_file.hpp"

namespace hopfit {
namespace {

bool is_part_of(const std::filesystem::path& file, const std::filesystem::path& input) {
  std::error_code absent;
  for (const char* part :
       {"variables.csv", "parameters.csv", "edges.csv", "regions.csv", "impossible.csv", "run.json"}) {
    if (equivalent(file, input / part, absent)) return true;
  }
  return equivalent(file, input, absent);
}

}  // namespace

WholeFile::WholeFile(const std::filesystem::path& path, const std::vector<std::string>& inputs)
    : target_(path), staging_(path) {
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
  target_ = weakly_canonical(path, absent);
  staging_ = fmt::format("{}.unfinished-{}", target_.string(), getpid());
  try {
    write_file(staging_, "");
  } catch (const RunError&) {
    throw InputError(
        fmt::format("cannot create {}; check that its folder exists and is writable", path.string()));
  }
}

WholeFile::~WholeFile() {
  std::error_code ignored;
  if (staging_ != target_) std::filesystem::remove(staging_, ignored);
}

void WholeFile::commit() {
  if (staging_ != target_) std::filesystem::rename(staging_, target_);
}

}  // namespace hopfit
