#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "hopfit/error.hpp"

namespace hopfit {

/// A new empty folder that only its owner can read, and that goes with all that it holds. Throws RunError.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "hopfit-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw RunError("cannot make a folder like " + name + "; set TMPDIR");
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace hopfit
