#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "hopfit/options.hpp"
#include "text/csv_record.hpp"
#include "text/json.hpp"

namespace hopfit {

/// A window that slides over a file, gzipped or not, or over standard input ("-"). A byte-order mark is
/// skipped. Every failure throws InputError.
class TextInput {
 public:
  /// This many bytes past the end of window() may be read, so that vector loads need no bounds check.
  static constexpr std::size_t kSlack = kTextSlack;

  explicit TextInput(const std::string& path) { open(path, "UTF-8"); }
  /// The file data.path, converted from data.encoding.
  explicit TextInput(const DataOptions& data) { open(data.path, data.encoding); }
  /// Reads `text` as if it were the file `name`.
  TextInput(std::string name, std::string_view text);

  /// What messages call the file.
  const std::string& name() const { return name_; }
  /// The bytes that have been read and not consumed.
  std::string_view window() const { return {buffer_.get() + begin_, end_ - begin_}; }
  /// Whether the window reaches the end of the file.
  bool at_end() const { return !source_; }
  /// Reads more, which moves the window's bytes. False if the window already reached the end.
  bool extend();
  void consume(std::size_t bytes) { begin_ += bytes; }

 private:
  /// Makes the bytes so far the input of convert(input, room), which returns how many bytes it wrote.
  template <class Convert>
  void pass_through(Convert convert);
  void open(const std::string& path, const std::string& encoding);
  void make_room(std::size_t capacity);
  void read_opening();

  std::string name_;
  std::function<std::size_t(std::span<char>)> source_;  ///< gives no bytes only at the end
  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

/// A check that throws InputError once the file is no longer as it is now.
std::function<void()> watch_file(const std::string& path);
[[noreturn]] void refuse_changed(std::string_view file);

/// Throws InputError for a file that is not UTF-8 text.
[[noreturn]] void refuse_encoding(std::string_view file, std::size_t line);

/// The whole of a UTF-8 text file, gzipped or not. Throws InputError.
std::string read_text(const std::filesystem::path& path);
inline Json read_json(const std::filesystem::path& path) {
  return Json::parse(read_text(path), path.string());
}

}  // namespace hopfit
