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
  /// Adds a pattern of at most 16 planes that is known to be new.
  void add(std::uint16_t key) {
    keys_[0].push_back(key);
    ++size_;
  }
  /// Writes the patterns as rows of planes that lie end to end, each of plane_words(size()).
  void write_planes(Word* out);

 private:
  void find_hashed(const Word* active, std::size_t words, std::uint32_t* patterns);
  void make_room(std::size_t patterns);

  std::size_t planes_ = 0;
  std::size_t chunks_ = 0;  // a key is cut into chunks of 16 bits
  std::size_t size_ = 0;
  std::vector<std::vector<std::uint16_t>> keys_;  // by chunk, then pattern
  std::vector<std::uint16_t> row_keys_;           // by chunk, then row
  std::vector<std::uint64_t> hashes_, row_hashes_;
  std::vector<std::uint32_t> buckets_;
};

}  // namespace hopfit
