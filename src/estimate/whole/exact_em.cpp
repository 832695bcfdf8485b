#include "estimate/whole/exact_em.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "estimate/existence.hpp"

namespace hopfit {
namespace {

void complete_counts(const PieceLikelihood& likelihood, const Point& point, TableCounts& completed) {
  std::vector<double> expected;
  likelihood.gaps->expect(point.x, expected);
  std::transform(expected.begin(), expected.end(), likelihood.observed.begin(), completed.margins.begin(),
                 std::plus());
}

void maximise_completed(PieceLikelihood& likelihood, Maximiser& maximiser, Point& point) {
  constexpr int kInformations = 3;
  const ConditionalSum* const gaps = std::exchange(likelihood.gaps, nullptr);
  likelihood.evaluate(point);
  maximiser.maximise(likelihood, point, kInformations);  // any gain will do
  likelihood.gaps = gaps;
}

}  // namespace

std::vector<double> climb_by_em(PieceLikelihood& likelihood, GaussianPrior* prior, TableCounts& completed,
                                Maximiser& maximiser, Point& point) {
  constexpr int kRounds = 4;
  point.x.assign(likelihood.plan().terms().parameter_count(), 0);
  std::vector<double> values;
  for (int round = 0; round <= kRounds; ++round) {
    if (round > 0) maximise_completed(likelihood, maximiser, point);
    complete_counts(likelihood, point, completed);
    likelihood.choose(completed, prior, rounding_curvature(completed.total()), 0);
    likelihood.evaluate(point);
    values.push_back(point.value);
  }
  // Away from the top this likelihood need not be concave, and a Newton step could go down.
  likelihood.avoids_information = true;
  maximiser.maximise(likelihood, point, 0);
  likelihood.avoids_information = false;
  likelihood.evaluate(point);
  values.push_back(point.value);
  return values;
}

}  // namespace hopfit
