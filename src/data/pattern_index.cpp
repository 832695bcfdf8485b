#include "data/pattern_index.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace hopfit {
namespace {

constexpr std::uint32_t kEmptyBucket = ~0U;
constexpr std::size_t kChunkBits = 16;
constexpr std::size_t kMostPlanesByKey = 18;  // their table stays in cache

// In arithmetic, since compilers turn a choice into a branch.
std::uint32_t held_or(std::uint32_t bucket, std::uint32_t other) {
  return bucket & (other | ((bucket >> 31) - 1));
}

std::uint64_t stirred(std::uint64_t hash) { return (hash ^ hash >> 29) * 0xBF58476D1CE4E5B9U; }

}  // namespace

void PatternIndex::reset(std::size_t planes) {
  for (const std::uint64_t key : std::span(hashes_).first(std::exchange(in_by_key_, 0)))
    by_key_[key] = kEmptyBucket;
  planes_ = planes;
  chunks_ = std::max<std::size_t>((planes + kChunkBits - 1) / kChunkBits, 1);
  size_ = 0;
  if (keys_.size() < chunks_) keys_.resize(chunks_);
  for (std::size_t c = 0; c < chunks_; ++c) keys_[c].clear();
  buckets_.clear();
}

// Reads the rows' keys, and appends their hashes to the known patterns'. A short key is its own hash.
void PatternIndex::hash_rows(Planes planes, std::size_t words) {
  const std::size_t rows = 64 * words;
  hashes_.resize(size_);
  hashes_.resize(size_ + rows, 0);
  std::uint64_t* const hashes = &hashes_[size_];
  for (std::size_t c = 0, first = 0; c < chunks_; ++c, first += kChunkBits) {
    keys_[c].resize(size_ + rows);
    std::uint16_t* const keys = &keys_[c][size_];
    planes_to_keys(planes.subspan(first, std::min(kChunkBits, planes_ - first)), words, keys);
    if (c > 0 && first % 64 == 0) std::transform(hashes, hashes + rows, hashes, stirred);
    for (std::size_t row = 0; row < rows; ++row) hashes[row] ^= std::uint64_t{keys[row]} << first % 64;
  }
}

void PatternIndex::find_by_key(const Word* active, std::size_t words, std::uint32_t* patterns) {
  by_key_.resize(std::max(by_key_.size(), std::size_t{1} << planes_), kEmptyBucket);
  const std::size_t known = size_;
  auto size = static_cast<std::uint32_t>(known);
  places_.resize(64 * words + 1);  // the new keys, apart from the rows' so that no load waits on a store
  for_each_row(active, words,
               [&, by_key = by_key_.data(), keys = &hashes_[known], added = places_.data()](std::size_t row) {
                 const std::uint32_t key = added[size - known] = static_cast<std::uint32_t>(keys[row]);
                 const std::uint32_t held = by_key[key];
                 patterns[row] = by_key[key] = held_or(held, size);
                 size += held >> 31;
               });
  std::copy_n(places_.begin(), size - known, &hashes_[known]);
  in_by_key_ = size_ = size;
  for (std::size_t c = 0; c < chunks_; ++c) {
    keys_[c].resize(size_);
    std::transform(&hashes_[known], hashes_.data() + size_, keys_[c].data() + known,
                   [&](std::uint64_t key) { return static_cast<std::uint16_t>(key >> c * kChunkBits); });
  }
}

std::size_t PatternIndex::first_bucket(std::uint64_t hash) const {
  return buckets_.size() >> std::min<std::size_t>(planes_, 63) > 0
             ? hash
             : stirred(hash) >> (64 - std::countr_zero(buckets_.size()));
}

void PatternIndex::make_room(std::size_t patterns) {
  const std::size_t buckets =
      std::min(std::bit_ceil(4 * patterns), std::size_t{1} << std::min<std::size_t>(planes_, 63));
  if (buckets_.size() >= buckets) return;
  buckets_.assign(buckets, kEmptyBucket);
  for (std::uint32_t pattern = 0; pattern < size_; ++pattern) {
    std::size_t b = first_bucket(hashes_[pattern]);
    while (buckets_[b] != kEmptyBucket) b = (b + 1) & (buckets - 1);
    buckets_[b] = pattern;
  }
}

// Whether a row's pattern is new cannot be predicted, so nothing here branches on it. At first a new
// pattern goes by its first row's place after the known patterns. Then the new ones are moved together.
void PatternIndex::find(Planes planes, const Word* active, std::size_t words, std::uint32_t* patterns) {
  hash_rows(planes, words);
  if (planes_ <= kMostPlanesByKey) return find_by_key(active, words, patterns);
  make_room(size_ + 64 * words);
  const auto known = static_cast<std::uint32_t>(size_);
  places_.resize(64 * words);
  const auto place_rows = [&](const auto& differ) {
    for_each_row(active, words, [&](std::size_t row) {
      const auto own = static_cast<std::uint32_t>(known + row);
      std::size_t b = first_bucket(hashes_[own]);
      while (differ(held_or(buckets_[b], own), own)) b = (b + 1) & (buckets_.size() - 1);
      patterns[row] = buckets_[b] = held_or(buckets_[b], own);
      places_[row] = static_cast<std::uint32_t>(b);
    });
  };
  if (planes_ <= 64) {
    place_rows([&](std::uint32_t a, std::uint32_t b) { return hashes_[a] != hashes_[b]; });
  } else {  // such long patterns are nearly all new
    place_rows([&](std::uint32_t a, std::uint32_t b) {
      return a != b && std::ranges::any_of(std::span(keys_).first(chunks_),
                                           [&](const auto& keys) { return keys[a] != keys[b]; });
    });
  }
  first_rows_.resize(64 * words + 1);
  std::size_t added = 0;
  for_each_row(active, words, [&](std::size_t row) {
    first_rows_[added] = static_cast<std::uint32_t>(row);
    added += patterns[row] == known + row ? 1 : 0;
  });
  const auto new_rows = std::span(first_rows_).first(added);
  for (const std::uint32_t row : new_rows) {
    hashes_[size_] = hashes_[known + row];
    buckets_[places_[row]] = static_cast<std::uint32_t>(size_++);
  }
  for (std::vector<std::uint16_t>& keys : std::span(keys_).first(chunks_)) {
    std::ranges::transform(new_rows, &keys[known], [&](std::size_t row) { return keys[known + row]; });
    keys.resize(size_);
  }
  for_each_row(active, words, [&](std::size_t row) { patterns[row] = buckets_[places_[row]]; });
}

void PatternIndex::write_planes(Word* out) {
  const std::size_t words = plane_words(size_);
  for (std::size_t c = 0; c < chunks_; ++c) keys_[c].resize(64 * words);
  for (std::size_t p = 0; p < planes_; ++p) {
    keys_to_plane(keys_[p / kChunkBits].data(), p % kChunkBits, words, out + p * words);
  }
}

}  // namespace hopfit
