#include "io/file/text_input.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "hopfit/error.hpp"
#include "io/packed/format.hpp"
#include "io/text.hpp"

namespace hopfit {
namespace {

// Small enough to stay in the processor's cache between the kernel's copy and the parser.
constexpr std::size_t kWindowBytes = std::size_t{1} << 18;
constexpr std::size_t kLargestRead = std::size_t{1} << 30;

}  // namespace

void TextInput::Closer::operator()(gzFile_s* file) const { gzclose(file); }

TextInput::TextInput(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe")) {
  if (!file_) {
    const std::string reason = std::generic_category().message(errno);
    throw InputError(fmt::format("cannot open {}: {}", name_, reason));
  }
  extend();
  read_opening();
}

TextInput::TextInput(std::string name, std::string_view text) : name_(std::move(name)) {
  make_room(text.size());
  end_ = text.copy(buffer_.get(), text.size());
  std::fill_n(buffer_.get() + end_, kSlack, 0);
  read_opening();
}

void TextInput::read_opening() {
  if (window().starts_with("\uFEFF")) consume(3);
  if (window().starts_with(kPackedSignature)) {
    throw InputError(
        fmt::format("{} holds packed data, which can be read only as DATA and by the name of its file, not "
                    "piped or gzipped",
                    name_));
  }
  // UTF-16 and binary files, such as workbooks, show themselves at once.
  if (window().substr(0, 64).find('\0') != std::string_view::npos) refuse_encoding(name_, 1);
}

void TextInput::make_room(std::size_t capacity) {
  const std::string_view kept = window();
  if (!buffer_ || capacity > capacity_) {
    auto larger = std::make_unique_for_overwrite<char[]>(capacity + kSlack);
    std::ranges::copy(kept, larger.get());
    buffer_ = std::move(larger);
    capacity_ = capacity;
  } else if (begin_ > 0) {
    std::ranges::copy(kept, buffer_.get());
  }
  begin_ = 0;
  end_ = kept.size();
}

bool TextInput::extend() {
  if (at_end()) return false;
  make_room(std::max(kWindowBytes, 2 * window().size()));
  const std::size_t wanted = std::min(capacity_ - end_, kLargestRead);
  const int got = gzread(file_.get(), buffer_.get() + end_, static_cast<unsigned>(wanted));
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error != Z_OK) {
    const std::string reason = error == Z_ERRNO
                                   ? std::generic_category().message(errno)
                                   : "the compressed data is damaged or cut short; copy it again";
    throw InputError(fmt::format("cannot read {}: {}", name_, reason));
  }
  end_ += static_cast<std::size_t>(got);
  std::fill_n(buffer_.get() + end_, kSlack, 0);
  if (static_cast<std::size_t>(got) < wanted) file_.reset();
  return true;
}

void refuse_encoding(std::string_view file, std::size_t line) {
  throw InputError(fmt::format(
      "{}, line {}: this is not UTF-8 text; save the file as UTF-8 (\"CSV UTF-8\" in a spreadsheet), or "
      "convert it with iconv",
      file, line));
}

std::string read_text(const std::filesystem::path& path) {
  TextInput input(path.string());
  while (input.extend()) {
  }
  if (!is_text(input.window())) {
    const auto lines = split_lines(input.window());
    refuse_encoding(input.name(), std::ranges::find_if_not(lines, is_text) - lines.begin() + 1);
  }
  return std::string(input.window());
}

}  // namespace hopfit
