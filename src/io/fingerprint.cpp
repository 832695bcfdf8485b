#include "io/fingerprint.hpp"

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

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

std::string fingerprint(const Dataset& data) {
  std::uint64_t hash = hash_items(data.weights.counts, hash_items(data.weights.survey, data.rows));
  const Columns columns = data.load_all();
  for (std::size_t v = 0; v < columns.size(); ++v) {
    hash = hash_items(data.variables[v].name, hash);
    for (const std::string& level : data.variables[v].levels) hash = hash_items(level, hash);
    const std::uint64_t values = hash_items(std::span(columns[v].words, columns[v].word_count()), 0);
    hash = hash_bytes(&values, sizeof values, hash);  // a seed would slow the long input down
  }
  return hex_digits(hash);
}

std::string fingerprint(const TermSet& terms) {
  std::uint64_t hash = hash_items(terms.levels(), 0);
  for (TermId t = 0; t < terms.size(); ++t) hash = hash_items(terms[t], hash);
  return hex_digits(hash);
}

}  // namespace hopfit
