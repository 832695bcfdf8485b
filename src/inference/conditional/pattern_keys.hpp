#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "data/columns.hpp"
#include "inference/conditional/covariance_tape.hpp"

namespace hopfit {

/// A stretch of patterns, read across some of their covariates. Each reading is made on first use.
class PatternKeys {
 public:
  using Covariates = std::vector<std::uint32_t>;
  static constexpr std::size_t kBits = CovarianceTape::kKeyBits;
  static constexpr std::size_t kKeys = 1 << kBits;
  static constexpr std::size_t kStretch = CovarianceTape::kStretch;

  struct Sorted {
    std::array<std::uint16_t, kStretch> patterns;
    std::array<std::uint16_t, kKeys + 2> starts;  ///< of each key's patterns
  };

  /// `planes` has one for each covariate, over `patterns` patterns. Keeps the pointer.
  PatternKeys(const Word* planes, std::size_t patterns, std::size_t first);

  /// For each kBits of the covariates, the patterns by the key that those spell.
  const std::vector<Sorted>& sorted_by_chunks(const Covariates& covariates);
  /// For each 64 of them, a stretch of words with a bit for each.
  const std::vector<Word>& bits_by_pattern(const Covariates& covariates);

 private:
  std::array<std::uint16_t, kStretch> read_keys(std::span<const std::uint32_t> covariates,
                                                std::size_t most) const;

  const Word* planes_;
  std::size_t words_, count_;
  std::map<Covariates, std::vector<Sorted>> sorted_;
  std::map<Covariates, std::vector<Word>> bits_;
};

}  // namespace hopfit
