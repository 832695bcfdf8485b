#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hopfit {

/// Aligned sequences, a byte a letter.
struct LetterMatrix {
  /// A gap that is ignored: it has no conditional, and adds nothing to the other sites'.
  static constexpr std::uint8_t kGap = 255;

  std::size_t sites = 0;
  std::uint32_t levels = 0;
  std::vector<std::uint8_t> letters;  ///< by sequence, then site; each is below `levels`, or kGap

  std::size_t rows() const { return sites == 0 ? 0 : letters.size() / sites; }
  std::span<const std::uint8_t> row(std::size_t r) const { return {letters.data() + r * sites, sites}; }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(sites, levels, letters);
  }
};

/// log p(x) = sum_i h_i(x_i) + sum_{i<j} J_ij(x_i, x_j) - log Z, with full tables.
struct PottsModel {
  std::size_t sites = 0;
  std::uint32_t levels = 0;
  std::vector<float> fields;     ///< by site, then level
  std::vector<float> couplings;  ///< by pair (0,1), (0,2) ... (1,2) ..., then i's level, then j's

  std::size_t pair_count() const { return sites * (sites - 1) / 2; }
  std::size_t table_size() const { return std::size_t{levels} * levels; }
  /// For i < j, as are the tables.
  std::size_t pair_index(std::size_t i, std::size_t j) const {
    return i * (2 * sites - i - 1) / 2 + j - i - 1;
  }
  std::span<const float> table(std::size_t i, std::size_t j) const {
    return {couplings.data() + pair_index(i, j) * table_size(), table_size()};
  }
  std::span<float> table(std::size_t i, std::size_t j) {
    return {couplings.data() + pair_index(i, j) * table_size(), table_size()};
  }

  /// log p + log Z, of a sequence without gaps.
  double log_weight(std::span<const std::uint8_t> letters) const {
    double sum = 0;
    const float* next = couplings.data();
    for (std::size_t i = 0; i < sites; ++i) {
      sum += fields[i * levels + letters[i]];
      for (std::size_t j = i + 1; j < sites; ++j, next += table_size())
        sum += next[letters[i] * levels + letters[j]];
    }
    return sum;
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(sites, levels, fields, couplings);
  }
};

}  // namespace hopfit
