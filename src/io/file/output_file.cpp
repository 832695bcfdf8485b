#include "io/file/output_file.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

#include "hopfit/error.hpp"

namespace hopfit {

void OutputFile::Closer::operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }

OutputFile::OutputFile(std::filesystem::path path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "wbe")) {
  if (!file_) fail();
}

void OutputFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
}

void OutputFile::close() {
  if (std::fclose(file_.release()) != 0) fail();
}

void OutputFile::fail() const {
  const std::string reason = std::generic_category().message(errno);
  throw RunError(fmt::format("cannot write {}: {}", path_.string(), reason));
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.close();
}

}  // namespace hopfit
