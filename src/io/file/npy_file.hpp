#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "io/file/binary_file.hpp"

// An array as numpy.save() writes it and numpy.load() reads it: little-endian, the last index fastest.
namespace hopfit {

using NpyShape = std::vector<std::size_t>;

template <class Value>
inline constexpr std::string_view kNpyType{};
template <>
inline constexpr std::string_view kNpyType<float> = "<f4";
template <>
inline constexpr std::string_view kNpyType<std::uint32_t> = "<u4";
template <>
inline constexpr std::string_view kNpyType<std::uint8_t> = "|u1";

void write_npy(const std::filesystem::path& path, std::string_view type, const NpyShape& shape,
               std::span<const std::byte> values);
/// Where the values start. Throws InputError unless the file holds just such an array.
std::size_t find_npy_values(const BinaryFile& file, std::string_view type, const NpyShape& shape);
BinaryFile open_npy(const std::filesystem::path& path);

template <class Values>
void write_npy(const std::filesystem::path& path, const NpyShape& shape, const Values& values) {
  write_npy(path, kNpyType<typename Values::value_type>, shape, std::as_bytes(std::span(values)));
}

template <class Values>
void read_npy(const std::filesystem::path& path, const NpyShape& shape, Values& values) {
  using Value = typename Values::value_type;
  const BinaryFile file = open_npy(path);
  const std::size_t start = find_npy_values(file, kNpyType<Value>, shape);
  values.resize((file.size() - start) / sizeof(Value));
  file.read(start, std::as_writable_bytes(std::span(values)));
}

}  // namespace hopfit
