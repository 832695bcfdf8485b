#include "text/fingerprint.hpp"

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace hopfit {
namespace {

template <class Contiguous>
std::uint64_t hash_items(const Contiguous& items, std::uint64_t seed) {
  return hash_bytes(items.data(), items.size() * sizeof(items[0]), seed);
}

}  // namespace

std::uint64_t hash_bytes(const void* bytes, std::size_t size, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes, size, seed);
}

std::string hex_digits(std::uint64_t hash) { return fmt::format("{:016x}", hash); }

std::uint64_t column_checksum(const Column& column) {
  return hash_bytes(column.words, column.word_count() * sizeof(Word));
}

std::string fingerprint(const Dataset& data) {
  const Columns columns = data.load_all();
  std::vector<std::uint64_t> checksums(columns.size());
  for (std::size_t v = 0; v < columns.size(); ++v) checksums[v] = column_checksum(columns[v]);
  return fingerprint(data, checksums);
}

std::string fingerprint(const Dataset& data, std::span<const std::uint64_t> checksums) {
  std::uint64_t hash = hash_items(data.weights.counts, hash_items(data.weights.survey, data.rows));
  for (std::size_t v = 0; v < checksums.size(); ++v) {
    hash = hash_items(data.variables[v].name, hash);
    for (const std::string& level : data.variables[v].levels) hash = hash_items(level, hash);
    hash = hash_items(checksums.subspan(v, 1), hash);
  }
  return hex_digits(hash);
}

std::string fingerprint(const TermSet& terms) {
  std::uint64_t hash = hash_items(terms.levels(), 0);
  for (TermId t = 0; t < terms.size(); ++t) hash = hash_items(terms[t], hash);
  return hex_digits(hash);
}

}  // namespace hopfit
