#pragma once

#include <span>
#include <vector>

#include "family/family.hpp"

namespace hopfit {

/// The weighted shares of a family's letters and pairs of letters, among the sequences that have no ignored
/// gap there. Where there is none, the shares are equal.
class LetterShares {
 public:
  explicit LetterShares(const Family& family);

  std::vector<double> of_site(std::size_t i) const;
  /// By i's letter, then j's.
  std::vector<double> of_pair(std::size_t i, std::size_t j) const;

 private:
  std::span<const std::uint8_t> column(std::size_t site) const {
    return std::span(columns_).subspan(site * weights_.size(), weights_.size());
  }

  std::size_t levels_;
  std::vector<double> weights_;
  std::vector<std::uint8_t> columns_;
};

}  // namespace hopfit
