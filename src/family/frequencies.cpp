#include "family/frequencies.hpp"

#include <numeric>

namespace hopfit {
namespace {

std::vector<double> as_shares(std::vector<double> counts) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  for (double& count : counts) count = total > 0 ? count / total : 1 / static_cast<double>(counts.size());
  return counts;
}

}  // namespace

LetterShares::LetterShares(const Family& family)
    : levels_(family.sequences.levels),
      weights_(family.weights()),
      columns_(family.sequences.letters.size()) {
  for (std::size_t row = 0; row < weights_.size(); ++row) {
    for (std::size_t site = 0; site < family.sites.size(); ++site)
      columns_[site * weights_.size() + row] = family.sequences.row(row)[site];
  }
}

std::vector<double> LetterShares::of_site(std::size_t i) const {
  std::vector<double> counts(levels_);
  const auto letters = column(i);
  for (std::size_t row = 0; row < weights_.size(); ++row) {
    if (letters[row] < levels_) counts[letters[row]] += weights_[row];
  }
  return as_shares(std::move(counts));
}

std::vector<double> LetterShares::of_pair(std::size_t i, std::size_t j) const {
  std::vector<double> counts(levels_ * levels_);
  const auto first = column(i), second = column(j);
  for (std::size_t row = 0; row < weights_.size(); ++row) {
    if (first[row] < levels_ && second[row] < levels_)
      counts[first[row] * levels_ + second[row]] += weights_[row];
  }
  return as_shares(std::move(counts));
}

}  // namespace hopfit
