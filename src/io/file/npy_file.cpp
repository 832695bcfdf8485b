#include "io/file/npy_file.hpp"

#include <algorithm>
#include <bit>

#include "io/file/output_file.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

static_assert(std::endian::native == std::endian::little);

// Version 1.0. Two bytes follow, with the length of the header.
constexpr std::string_view kNpyMark{"\x93NUMPY\x01\x00", 8};
constexpr std::size_t kNpyOpening = kNpyMark.size() + 2;

std::string shape_text(const NpyShape& shape) {
  std::string text;
  for (const std::size_t size : shape) text += fmt::format("{}{}", text.empty() ? "" : ", ", size);
  return fmt::format("({}{})", text, shape.size() == 1 ? "," : "");
}

std::string npy_dictionary(std::string_view type, const NpyShape& shape) {
  return fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}", type, shape_text(shape));
}

std::string_view as_characters(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

void write_npy(const std::filesystem::path& path, std::string_view type, const NpyShape& shape,
               std::span<const std::byte> values) {
  constexpr std::size_t kAlignment = 64;
  std::string header = npy_dictionary(type, shape);
  header.append(kAlignment - 1 - (kNpyOpening + header.size()) % kAlignment, ' ').push_back('\n');
  OutputFile file(path);
  file.write(kNpyMark);
  file.write(std::string{static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)});
  file.write(header);
  file.write(as_characters(values));
  file.close();
}

BinaryFile open_npy(const std::filesystem::path& path) {
  if (!is_regular_file(path)) reject("there is no {}; copy the whole model folder again", path.string());
  return {path, BinaryFile::Mode::kRead};
}

std::size_t find_npy_values(const BinaryFile& file, std::string_view type, const NpyShape& shape) {
  const std::string dictionary = npy_dictionary(type, shape);
  const Bytes head = file.read(0, std::min<std::uint64_t>(file.size(), kNpyOpening + dictionary.size()));
  const std::string_view text = as_characters(head);
  if (!text.starts_with(kNpyMark) || text.size() < kNpyOpening || text.substr(kNpyOpening) != dictionary) {
    reject(
        "{} is not the numpy array that run.json describes, of type '{}' and shape {} in C's order; copy "
        "the folder again, or save it so",
        file.path().string(), type, shape_text(shape));
  }
  const std::size_t start = kNpyOpening + std::to_integer<std::size_t>(head[kNpyOpening - 2]) +
                            256 * std::to_integer<std::size_t>(head[kNpyOpening - 1]);
  double bytes = type.back() - '0';
  for (const std::size_t size : shape) bytes *= static_cast<double>(size);
  if (static_cast<double>(file.size()) != static_cast<double>(start) + bytes)
    reject("{} is cut short, or has more than its array; copy it again", file.path().string());
  return start;
}

}  // namespace hopfit
