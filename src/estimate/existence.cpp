#include "estimate/existence.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace hopfit {

double rounding_curvature(double total) { return std::max(1e-9, 1e-13 * total); }

// With damping d, multiplying by d (H + d)^-1 keeps a null direction and shrinks one of curvature c by
// d / (c + d). A few such products project an arbitrary vector onto the null space.
void find_undetermined(RegionLikelihood& likelihood, Maximiser& maximiser, Point& point,
                       std::vector<bool>& undetermined) {
  constexpr int kProbes = 3;
  constexpr int kProducts = 6;
  constexpr double kSmallestComponent = 1e-4;
  // Above this every row has most of its pattern's probability, so scaling up the parameters removes all
  // curvature.
  const double separated = std::log(0.6);
  const double rounding = rounding_curvature(likelihood.counts().total());
  const double damping = 1000 * rounding;
  likelihood.choose(likelihood.counts(), nullptr, rounding, 0);
  const bool reached = maximiser.approach_supremum(likelihood, point, 10 * rounding, separated);
  likelihood.choose(likelihood.counts(), nullptr, damping, 0);
  if (!reached || point.value > separated || !likelihood.factor_information(point))
    return undetermined.assign(point.x.size(), true);
  std::minstd_rand random(point.x.size());
  std::vector<double> probe(point.x.size());
  for (int p = 0; p < kProbes; ++p) {
    for (std::size_t j = likelihood.plan().first_parameter(); j < probe.size(); ++j) {
      probe[j] = static_cast<double>(random() % 2001) / 500 - 2;
    }
    for (int product = 0; product < kProducts; ++product) {
      likelihood.solve(probe);
      for (double& value : probe) value *= damping;
    }
    for (std::size_t j = 0; j < probe.size(); ++j) {
      if (std::abs(probe[j]) > kSmallestComponent) undetermined[j] = true;
    }
  }
}

bool mark_empty_cells(const TermSet& terms, TermId term, std::span<const std::size_t> cells,
                      std::span<double> margin, std::vector<bool>& undetermined) {
  if (std::ranges::min(margin) > 0) return false;
  for_each_line(terms, term, 0, [&](std::size_t first, std::size_t stride, std::size_t length, VariableId) {
    for (std::size_t i = 1; i < length; ++i)
      margin[first + i * stride] = std::min(margin[first + i * stride], margin[first]);
  });
  for (std::size_t cell = 1; cell < cells.size(); ++cell) {
    if (margin[cell] <= 0) undetermined[cells[cell]] = true;
  }
  return true;
}

}  // namespace hopfit
