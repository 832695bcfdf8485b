#include "structure/false_terms.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "data/margins.hpp"
#include "inference/random.hpp"

namespace hopfit {
namespace {

// Chi-square tails serve with this many observations, and this many expected in most pairs' smallest cell.
constexpr double kAmpleRows = 500;
constexpr double kAmpleCell = 10;
// Beyond this, noise would cost more than a count table's own search, and the search's prior is guard enough.
constexpr double kMostNoiseRows = 20'000;

double rarest_share(std::span<const double> shares) {
  double least = 1;
  for (const double share : shares) least = share > 0 ? std::min(least, share) : least;
  return least;
}

}  // namespace

// Hill's estimate of the scale, drawn a little towards the nominal 1.
void FalseTerms::measure(std::vector<double> evidence, std::size_t copies, double least) {
  constexpr std::size_t kTailTerms = 40;
  constexpr double kNominalWeight = 5;
  std::erase_if(evidence, [&](double value) { return value < least; });
  std::ranges::sort(evidence, std::greater());
  tail_start_ = evidence.size() > kTailTerms ? evidence[kTailTerms] : least;
  evidence.resize(std::min(evidence.size(), kTailTerms));
  double excess = 0;
  for (const double value : evidence) excess += value - tail_start_;
  const auto terms = static_cast<double>(evidence.size());
  tail_count_ = terms / static_cast<double>(copies);
  tail_scale_ = (excess + kNominalWeight) / (terms + kNominalWeight);
}

double FalseTerms::count(double evidence) const {
  const double measured = tail_count_ * std::exp((tail_start_ - evidence) / tail_scale_);
  return std::max(tests_ * std::exp(-evidence), measured);
}

double FalseTerms::evidence(double count) const {
  const double nominal = std::log(tests_ / count);
  return tail_count_ > 0 ? std::max(nominal, tail_start_ + tail_scale_ * std::log(tail_count_ / count))
                         : nominal;
}

NoiseColumns::NoiseColumns(const Columns& columns, const Weighting& weighting) {
  const double total = weighting.total();
  if (total > kMostNoiseRows) return;
  rows_ = static_cast<std::size_t>(std::llround(total));
  std::vector<double> rarest;
  for (std::size_t v = 0; v < columns.size(); ++v) {
    levels_.push_back(columns[v].levels);
    for (const double count : observed_margin({&columns[v], 1}, weighting)) shares_.add(count / total);
    shares_.end_list();
    rarest.push_back(rarest_share(shares_[v]));
  }
  std::ranges::sort(rarest);
  const double quartile = rarest[rarest.size() / 4];
  if (total >= kAmpleRows && total * quartile * quartile >= kAmpleCell) return;
  copies_ = std::clamp<std::size_t>(150 / columns.size(), 5, 10);  // few variables give few terms
}

Columns NoiseColumns::copy(std::uint64_t number) const {
  Columns noise(rows_);
  std::vector<Level> values;
  for (std::size_t v = 0; v < levels_.size(); ++v) {
    values.clear();
    double share = 0;
    for (std::size_t level = 0; level < shares_[v].size(); ++level) {
      share += shares_[v][level];
      values.resize(static_cast<std::size_t>(std::llround(share * static_cast<double>(rows_))),
                    static_cast<Level>(level));
    }
    values.resize(rows_, kMissingLevel);
    const std::uint64_t seed = random_bits(number, v);
    for (std::size_t row = 1; row < rows_; ++row)
      std::swap(values[row], values[random_bits(seed, row) % (row + 1)]);
    noise.add(levels_[v], values);
  }
  return noise;
}

}  // namespace hopfit
