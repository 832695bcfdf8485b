#include "io/file/text_input.hpp"

#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "io/packed/format.hpp"
#include "machine/control.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// Small enough to stay in the processor's cache between the kernel's copy and the parser.
constexpr std::size_t kWindowBytes = std::size_t{1} << 18;
constexpr std::size_t kLongestCharacter = 16;

auto gunzip() {
  const std::shared_ptr<z_stream> stream(new z_stream{},
                                         [](z_stream* used) { inflateEnd(used), delete used; });
  if (inflateInit2(stream.get(), 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  return [stream](TextInput& input, std::span<char> room) -> std::size_t {
    const std::string_view bytes = input.window();
    if (stream->total_in == 0 && !bytes.starts_with('\x1F')) {  // between streams, only zeros may pad
      input.consume(bytes.size());
      if (bytes.find_first_not_of('\0') == std::string_view::npos) return 0;
      reject("{} has other bytes after its gzip stream; unpack it all with 'gzip -dcf'", input.name());
    }
    stream->next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream->avail_in = bytes.size();
    stream->next_out = reinterpret_cast<Bytef*>(room.data());
    stream->avail_out = room.size();
    const int outcome = inflate(stream.get(), Z_NO_FLUSH);
    if (outcome != Z_OK && outcome != Z_STREAM_END)
      reject("{}: the compressed data is damaged or cut short; copy it again", input.name());
    input.consume(bytes.size() - stream->avail_in);
    if (outcome == Z_STREAM_END) inflateReset(stream.get());
    return room.size() - stream->avail_out;
  };
}

auto decode(const std::string& encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (opened == reinterpret_cast<iconv_t>(-1))
    reject("--encoding {} is not known; 'iconv --list' gives the names", quote(encoding));
  const std::shared_ptr<void> converter(opened, iconv_close);
  return [=, line = std::size_t{1}](TextInput& input, std::span<char> room) mutable {
    char *from = const_cast<char*>(input.window().data()), *to = room.data();
    std::size_t unread = input.window().size(), free = room.size();
    iconv(converter.get(), unread > 0 ? &from : nullptr, &unread, &to, &free);
    line += std::count(room.data(), to, '\n');
    if (unread > 0 && unread == input.window().size() && to == room.data())
      reject("{}, line {}: this is not {} text; give another --encoding", input.name(), line, encoding);
    input.consume(input.window().size() - unread);
    return room.size() - free;
  };
}

// Shows how much of a large file has been read. A Stage cannot, since inputs outlive the steps that open
// them.
auto reading_progress(const std::string& path) {
  constexpr double kWorthShowing = 1 << 24;
  std::error_code no_size;
  const auto size = static_cast<double>(std::filesystem::file_size(path, no_size));
  return [size = no_size ? 0 : size, done = 0.0](std::size_t more) mutable {
    check_cancelled();
    const ThreadRole role = ThreadRole::current();
    if (size < kWorthShowing || more == 0 || role.control == nullptr || role.in_stage) return;
    if (done == 0) role.control->report({"read", 0, size});
    role.control->report({"read", done += static_cast<double>(more), size});
  };
}

void refuse_other_formats(const TextInput& input) {
  using namespace std::string_view_literals;
  static constexpr std::tuple<std::size_t, std::string_view, std::string_view> kMarks[] = {
      {0, kPackedSignature, "holds packed data, which can be read only as DATA and by the name of its file"},
      {0, "PK\3\4", "is an .xlsx or .ods workbook, or a zip archive; save the sheet as CSV, or unzip it"},
      {0, "\xD0\xCF\x11\xE0", "is an .xls workbook; save the sheet as CSV"},
      {4, "@(#) ", "is an SPSS .sav file; export it as CSV"},
      {0, "<stata_dta>", "is a Stata .dta file; export it as CSV"},
      {1, "\2\1", "is an older Stata's .dta file; export it as CSV"},
      {0, "X\n\0\0"sv, "is an R .rds file; write it as CSV with write.csv"},
      {1, "7zXZ\0"sv, "is compressed with xz; unpack it with 'xz -d'"},
      {4, "1AY&SY", "is compressed with bzip2; unpack it with 'bzip2 -d'"},
      {0, "\x28\xB5\x2F\xFD", "is compressed with zstd; unpack it with 'zstd -d'"}};
  for (const auto& [at, mark, fault] : kMarks) {
    if (input.window().substr(0, at + mark.size()).find(mark) == at) reject("{} {}", input.name(), fault);
  }
}

}  // namespace

void TextInput::open(const std::string& path, const std::string& encoding) {
  name_ = path == "-" ? "standard input" : path;
  std::FILE* const opened = path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rbe");
  if (opened == nullptr) reject("cannot open {}: {}", name_, std::strerror(errno));
  const std::shared_ptr<std::FILE> file(opened, std::fclose);
  source_ = [file, name = name_, require_unchanged = watch_file(path),
             advance = reading_progress(path)](std::span<char> room) mutable {
    if (std::feof(file.get()) != 0) return std::size_t{0};
    const std::size_t got = std::fread(room.data(), 1, room.size(), file.get());
    if (std::ferror(file.get()) != 0) reject("cannot read {}: {}", name, std::strerror(errno));
    require_unchanged();
    advance(got);
    return got;
  };
  extend();
  if (window().starts_with("\x1F\x8B")) pass_through(gunzip());
  refuse_other_formats(*this);
  if (window().starts_with("\uFEFF") && !fold_case(encoding).starts_with("utf"))
    reject("{} begins with UTF-8's byte-order mark; leave out --encoding", name_);
  if (fold_case(encoding) != "utf-8") pass_through(decode(encoding));
  read_opening();
}

template <class Convert>
void TextInput::pass_through(Convert convert) {
  const auto input = std::make_shared<TextInput>(std::exchange(*this, TextInput(name_, "")));
  source_ = [input, convert](std::span<char> room) mutable {
    while (true) {
      if (input->window().size() < kLongestCharacter) input->extend();
      const bool is_last = input->window().empty();
      if (const std::size_t written = convert(*input, room); written > 0 || is_last) return written;
    }
  };
  extend();
}

TextInput::TextInput(std::string name, std::string_view text) : name_(std::move(name)) {
  make_room(text.size());
  end_ = text.copy(buffer_.get(), text.size());
  std::fill_n(buffer_.get() + end_, kSlack, 0);
  read_opening();
}

void TextInput::read_opening() {
  if (window().starts_with("\uFEFF")) consume(3);
  if (window().substr(0, 64).find('\0') == std::string_view::npos) return;
  reject(
      "{} is not UTF-8 text. If it is DATA that was saved as Unicode text, give --encoding UTF-16; if it is "
      "a program's own format or compressed, export it as CSV or unpack it",
      name_);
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
  while (source_ && capacity_ - end_ > kLongestCharacter) {
    const std::size_t got = source_({buffer_.get() + end_, std::min(capacity_ - end_, kWindowBytes)});
    end_ += got;
    if (got == 0) source_ = nullptr;
  }
  std::fill_n(buffer_.get() + end_, kSlack, 0);
  return true;
}

std::function<void()> watch_file(const std::string& path) {
  const auto stamp = [path] {
    struct stat now {};
    if (stat(path == "-" ? "/dev/stdin" : path.c_str(), &now) != 0 || !S_ISREG(now.st_mode)) now = {};
    return std::tuple(now.st_size, now.st_mtim.tv_sec, now.st_mtim.tv_nsec);
  };
  return [=, first = stamp()] { stamp() == first ? void() : refuse_changed(path); };
}

void refuse_changed(std::string_view file) {
  reject("{} changed while it was being read; run again once it is complete", file);
}

void refuse_encoding(std::string_view file, std::size_t line) {
  reject(
      "{}, line {}: this is not UTF-8 text; save the file as UTF-8, or if it is DATA, name its "
      "encoding, such as --encoding CP1252 for a Western European spreadsheet's",
      file, line);
}

std::string read_text(const std::filesystem::path& path) {
  TextInput input(path.string());
  std::string text;
  if (std::error_code absent; !input.at_end() && is_regular_file(path, absent)) text.reserve(file_size(path));
  do {
    text += input.window();
    input.consume(input.window().size());
  } while (input.extend());
  if (!is_text(text)) {
    const auto lines = split_lines(text);
    refuse_encoding(input.name(), std::ranges::find_if_not(lines, is_text) - lines.begin() + 1);
  }
  return text;
}

}  // namespace hopfit
