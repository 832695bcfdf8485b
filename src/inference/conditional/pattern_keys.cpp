#include "inference/conditional/pattern_keys.hpp"

#include <algorithm>
#include <numeric>

#include "data/bit_kernels.hpp"

namespace hopfit {

PatternKeys::PatternKeys(const Word* planes, std::size_t patterns, std::size_t first)
    : planes_(planes + first / 64),
      words_(plane_words(patterns)),
      count_(std::min(kStretch, patterns - first)) {}

std::array<std::uint16_t, PatternKeys::kStretch> PatternKeys::read_keys(
    std::span<const std::uint32_t> covariates, std::size_t most) const {
  std::array<const Word*, 16> planes{};
  const std::size_t used = std::min(most, covariates.size());
  for (std::size_t b = 0; b < used; ++b) planes[b] = planes_ + covariates[b] * words_;
  std::array<std::uint16_t, kStretch> keys{};
  planes_to_keys({planes.data(), used}, plane_words(count_), keys.data());
  return keys;
}

const std::vector<PatternKeys::Sorted>& PatternKeys::sorted_by_chunks(const Covariates& covariates) {
  std::vector<Sorted>& chunks = sorted_[covariates];
  chunks.reserve((covariates.size() + kBits - 1) / kBits);
  for (std::size_t c = chunks.size() * kBits; c < covariates.size(); c += kBits) {
    const auto keys = read_keys(std::span(covariates).subspan(c), kBits);
    auto& [patterns, starts] = chunks.emplace_back();
    for (std::size_t p = 0; p < count_; ++p) ++starts[keys[p] + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (std::size_t p = 0; p < count_; ++p) patterns[starts[keys[p] + 1]++] = p;
  }
  return chunks;
}

const std::vector<Word>& PatternKeys::bits_by_pattern(const Covariates& covariates) {
  std::vector<Word>& bits = bits_[covariates];
  if (!bits.empty()) return bits;
  bits.resize((covariates.size() + 63) / 64 * kStretch);
  for (std::size_t c = 0; c < covariates.size(); c += 16) {
    const auto keys = read_keys(std::span(covariates).subspan(c), 16);
    Word* const words = &bits[c / 64 * kStretch];
    for (std::size_t p = 0, count = count_; p < count; ++p) words[p] |= Word{keys[p]} << c % 64;
  }
  return bits;
}

}  // namespace hopfit
