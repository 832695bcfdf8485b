#include "data/pattern_index.hpp"

#include <algorithm>
#include <bit>

namespace hopfit {
namespace {

constexpr std::uint32_t kEmptyBucket = ~0U;
constexpr std::size_t kChunkBits = 16;

std::size_t first_bucket(std::uint64_t hash, std::size_t buckets) {
  return (hash ^ hash >> 29) * 0xBF58476D1CE4E5B9U >> (64 - std::countr_zero(buckets));
}

}  // namespace

void PatternIndex::reset(std::size_t planes) {
  planes_ = planes;
  chunks_ = std::max<std::size_t>((planes + kChunkBits - 1) / kChunkBits, 1);
  size_ = 0;
  if (keys_.size() < chunks_) keys_.resize(chunks_);
  for (std::size_t c = 0; c < chunks_; ++c) keys_[c].clear();
  hashes_.clear();
  buckets_.clear();
}

void PatternIndex::find(Planes planes, const Word* active, std::size_t words, std::uint32_t* patterns) {
  row_keys_.resize(chunks_ * 64 * words);
  for (std::size_t c = 0; c < chunks_; ++c) {
    const std::size_t first = c * kChunkBits;
    planes_to_keys(planes.subspan(first, std::min(kChunkBits, planes_ - first)), words,
                   &row_keys_[c * 64 * words]);
  }
  if (chunks_ > 1) return find_hashed(active, words, patterns);
  buckets_.resize(std::size_t{1} << planes_, kEmptyBucket);
  for_each_row(active, words, [&](std::size_t row) {
    std::uint32_t& bucket = buckets_[row_keys_[row]];
    if (bucket == kEmptyBucket) {
      bucket = static_cast<std::uint32_t>(size_);
      add(row_keys_[row]);
    }
    patterns[row] = bucket;
  });
}

void PatternIndex::make_room(std::size_t patterns) {
  if (buckets_.size() >= 3 * patterns) return;
  buckets_.assign(std::bit_ceil(3 * patterns), kEmptyBucket);
  for (std::uint32_t pattern = 0; pattern < size_; ++pattern) {
    std::size_t b = first_bucket(hashes_[pattern], buckets_.size());
    while (buckets_[b] != kEmptyBucket) b = (b + 1) & (buckets_.size() - 1);
    buckets_[b] = pattern;
  }
}

void PatternIndex::find_hashed(const Word* active, std::size_t words, std::uint32_t* patterns) {
  const std::size_t rows = 64 * words;
  row_hashes_.assign(rows, 0);
  for (std::size_t c = 0; c < chunks_; ++c) {
    for (std::size_t row = 0; row < rows; ++row) {
      row_hashes_[row] = (row_hashes_[row] + row_keys_[c * rows + row]) * 0x9E3779B97F4A7C15U;
    }
  }
  make_room(size_ + rows);
  const auto same = [&](std::size_t row, std::uint32_t pattern) {
    bool equal = hashes_[pattern] == row_hashes_[row];
    for (std::size_t c = 0; equal && c < chunks_; ++c) equal = keys_[c][pattern] == row_keys_[c * rows + row];
    return equal;
  };
  for_each_row(active, words, [&](std::size_t row) {
    std::size_t b = first_bucket(row_hashes_[row], buckets_.size());
    while (buckets_[b] != kEmptyBucket && !same(row, buckets_[b])) b = (b + 1) & (buckets_.size() - 1);
    if (buckets_[b] == kEmptyBucket) {
      buckets_[b] = static_cast<std::uint32_t>(size_++);
      hashes_.push_back(row_hashes_[row]);
      for (std::size_t c = 0; c < chunks_; ++c) keys_[c].push_back(row_keys_[c * rows + row]);
    }
    patterns[row] = buckets_[b];
  });
}

void PatternIndex::write_planes(Word* out) {
  const std::size_t words = plane_words(size_);
  for (std::size_t c = 0; c < chunks_; ++c) keys_[c].resize(64 * words);
  for (std::size_t p = 0; p < planes_; ++p) {
    keys_to_plane(keys_[p / kChunkBits].data(), p % kChunkBits, words, out + p * words);
  }
}

}  // namespace hopfit
