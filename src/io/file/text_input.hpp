#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;

namespace hopfit {

/// A window that slides over a file, gzipped or not, or over standard input ("-"). A byte-order mark is
/// skipped. Every failure throws InputError.
class TextInput {
 public:
  /// This many bytes past the end of window() may be read, so that vector loads need no bounds check.
  static constexpr std::size_t kSlack = 128;

  explicit TextInput(const std::string& path);
  /// Reads `text` as if it were the file `name`.
  TextInput(std::string name, std::string_view text);

  /// What messages call the file.
  const std::string& name() const { return name_; }
  /// The bytes that have been read and not consumed.
  std::string_view window() const { return {buffer_.get() + begin_, end_ - begin_}; }
  /// Whether the window reaches the end of the file.
  bool at_end() const { return !file_; }
  /// Reads more, which moves the window's bytes. False if the window already reached the end.
  bool extend();
  void consume(std::size_t bytes) { begin_ += bytes; }

 private:
  struct Closer {
    void operator()(gzFile_s* file) const;
  };

  void make_room(std::size_t capacity);
  void read_opening();

  std::string name_;
  std::unique_ptr<gzFile_s, Closer> file_;
  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

/// Throws InputError for a file that is not UTF-8 text.
[[noreturn]] void refuse_encoding(std::string_view file, std::size_t line);

/// The whole of a UTF-8 text file, gzipped or not. Throws InputError.
std::string read_text(const std::filesystem::path& path);

}  // namespace hopfit
