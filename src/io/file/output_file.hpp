#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

namespace hopfit {

/// A file being written. Every failure throws RunError; only close() shows that the last bytes arrived.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);

  void write(std::string_view bytes);
  void close();

 private:
  struct Closer {
    void operator()(std::FILE* file) const;
  };

  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, Closer> file_;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace hopfit
