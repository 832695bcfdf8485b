#pragma once

#include <cstdint>
#include <vector>

#include "data/bit_kernels.hpp"

namespace hopfit {

/// Numbers the distinct patterns that some bit planes spell, in order of first appearance. Reusable.
class PatternIndex {
 public:
  void reset(std::size_t planes);
  std::size_t size() const { return size_; }

  /// Looks up a stretch of rows, adding new patterns. Writes patterns[row] for the `active` rows.
  void find(Planes planes, const Word* active, std::size_t words, std::uint32_t* patterns);
  /// For a caller that finds the patterns itself, of at most 16 planes: the keys of this many.
  std::span<std::uint16_t> resize(std::size_t patterns) {
    keys_[0].resize(size_ = patterns);
    return keys_[0];
  }
  /// Writes the patterns as rows of planes that lie end to end, each of plane_words(size()).
  void write_planes(Word* out);

 private:
  void hash_rows(Planes planes, std::size_t words);
  void find_by_key(const Word* active, std::size_t words, std::uint32_t* patterns);
  std::size_t first_bucket(std::uint64_t hash) const;
  void make_room(std::size_t patterns);

  std::size_t planes_ = 0;
  std::size_t chunks_ = 0;  // a key is cut into chunks of 16 bits
  std::size_t size_ = 0;
  std::vector<std::vector<std::uint16_t>> keys_;  // by chunk, then pattern
  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint32_t> buckets_;
  std::vector<std::uint32_t> places_;  // each row's bucket
  std::vector<std::uint32_t> first_rows_;
  std::vector<std::uint32_t> by_key_;  // for short keys; too long to clear whole
  std::size_t in_by_key_ = 0;          // the patterns that it holds
};

}  // namespace hopfit
