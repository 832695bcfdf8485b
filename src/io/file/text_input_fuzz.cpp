#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/file/output_file.hpp"
#include "io/file/text_input.hpp"
#include "testing/fuzz.hpp"
#include "text/text.hpp"

// Bytes that may be gzipped. The first chooses the encoding.
namespace hopfit {
namespace {

testing::FuzzSeeds byte_seeds() {
  using namespace std::string_literals;
  const std::string gzipped = "\x1F\x8B\x08\0\0\0\0\0\0\3\x4B\xE4\2\0\7\xA1\xEA\xDD\2\0\0\0"s;  // "a\n"
  return {"0" + gzipped + gzipped + '\0', "1caf\xE9\n", "2\xFF\xFE,\0\n\0"s, "3\x1B$B$\"\x1B(B\n",
          "1" + gzipped};
}

void check_bytes(std::string_view bytes) {
  static constexpr const char* kEncodings[] = {"UTF-8", "CP1252", "UTF-16", "ISO-2022-JP"};
  static const std::string path = fmt::format("/dev/fd/{}", memfd_create("fuzzed", 0));
  if (bytes.empty()) return;
  write_file(path, bytes.substr(1));
  DataOptions options;
  options.path = path;
  options.encoding = kEncodings[bytes[0] & 3];
  TextInput input(options);
  while (input.extend()) {
  }
  const bool has_nul = input.window().find('\0') != std::string_view::npos;
  testing::ensure((bytes[0] & 3) == 0 || has_nul || is_text(input.window()), "converted text is UTF-8");
}

}  // namespace
}  // namespace hopfit

HOPFIT_FUZZ_TARGET(TextInput, hopfit::byte_seeds(), hopfit::check_bytes)
