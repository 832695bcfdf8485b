#include "estimate/equations/gradient_step.hpp"

#include <cmath>

#include "estimate/equations/feature_moments.hpp"

namespace hopfit {

std::vector<double> gradient_at(const TermSet& terms, const GibbsChains& chains,
                                std::vector<double> targets) {
  const std::vector<double> sums = feature_sums(terms, chains.columns(), nullptr);
  for (std::size_t j = 0; j < sums.size(); ++j) targets[j] -= sums[j] / kBlockRows;
  return targets;
}

void turn_into_step(const TermSet& terms, const Frequencies& frequencies, std::span<const double> variances,
                    double length, std::span<double> gradient) {
  centre_gradient(terms, frequencies, gradient);
  // Far from the data a feature's variance under the model is larger, by up to the gradient.
  for (std::size_t j = 0; j < gradient.size(); ++j)
    gradient[j] *= length / (variances[j] + std::abs(gradient[j]));
  uncentre(terms, frequencies, gradient);
}

}  // namespace hopfit
