#include "estimate/existence.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace hopfit {

double rounding_curvature(double total) { return std::max(1e-9, 1e-13 * total); }

bool looks_finite(const TermSet& terms, TermId first, std::span<const double> parameters) {
  constexpr double kImplausible = 15;
  for (TermId t = first; t < terms.size(); ++t) {
    for (std::size_t j = terms.offset(t); terms.is_generator(t) && j < terms.offset(t + 1); ++j) {
      if (std::abs(parameters[j]) > kImplausible) return false;
    }
  }
  return true;
}

// With damping d, multiplying by d (H + d)^-1 keeps a null direction and shrinks one of curvature c by
// d / (c + d). A few such products project an arbitrary vector onto the null space.
void project_onto_null_space(Cholesky& information, double damping, std::span<double> vector) {
  constexpr int kProducts = 6;
  for (int product = 0; product < kProducts; ++product) {
    information.solve(vector);
    for (double& value : vector) value *= damping;
  }
}

void mark_null_space(Cholesky& information, double damping, std::vector<bool>& undetermined) {
  constexpr int kProbes = 3;
  constexpr double kSmallestComponent = 1e-4;
  std::minstd_rand random(undetermined.size());
  std::vector<double> probe(information.size());
  const std::size_t first = undetermined.size() - probe.size();
  for (int p = 0; p < kProbes; ++p) {
    for (double& value : probe) value = static_cast<double>(random() % 2001) / 500 - 2;
    project_onto_null_space(information, damping, probe);
    for (std::size_t j = 0; j < probe.size(); ++j) {
      if (std::abs(probe[j]) > kSmallestComponent) undetermined[first + j] = true;
    }
  }
}

void find_undetermined(RegionLikelihood& likelihood, Maximiser& maximiser, Point& point,
                       std::vector<bool>& undetermined) {
  // Above this every row has most of its pattern's probability,
  // so scaling up the parameters removes all curvature.
  const double separated = std::log(0.6);
  const double rounding = rounding_curvature(likelihood.counts().total());
  const double damping = 1000 * rounding;
  likelihood.choose(likelihood.counts(), nullptr, rounding, 0);
  const bool reached = maximiser.approach_supremum(likelihood, point, 10 * rounding, separated);
  likelihood.choose(likelihood.counts(), nullptr, damping, 0);
  if (!reached || point.value > separated || !likelihood.factor_information(point))
    return undetermined.assign(point.x.size(), true);
  mark_null_space(likelihood.information(), damping, undetermined);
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
