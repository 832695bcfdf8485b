#include "estimate/whole/cluster_influence.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "estimate/whole/gaps.hpp"
#include "machine/parallel_for.hpp"

namespace hopfit {
namespace {

double weight_of_row(const Weighting& weighting, std::size_t row) {
  return weighting.weights.empty() ? 1 : weighting.weights[row];
}

template <class Visit>
void for_each_used_row(const Weighting& weighting, const Visit& visit) {
  for_each_row(weighting.used.data(), weighting.used.size(), visit);
}

}  // namespace

bool takes_pass_over_rows(const Weighting& weighting, std::size_t parameters) {
  return !weighting.squares.empty() || weighting.design.size() * parameters > kMostInfluences;
}

ClusterInfluence::ClusterInfluence(const PieceProblem& problem, bool sums_gaps,
                                   std::span<const double> fitted, GaussianPrior& prior, Solution& solution)
    : ClusterInfluence(problem.weighting.design.size(), solution.point.x.size()) {
  count_features(problem, fitted);
  if (sums_gaps) expect_gaps(problem, solution.point.x);
  for (std::size_t c = 0; c < problem.weighting.design.size(); ++c) solution.maximiser.solve(of(c));
  std::vector<double> column;
  for (std::size_t j = 0; j < width() && solution.prior != PriorUse::kNone; ++j) {
    column.assign(width(), 0);
    column[j] = 1;
    solution.maximiser.solve(column);
    from_priors_[j] = prior.curvature_along(column);
  }
}

// Less their expected counts. A missing value reads as the baseline, which is in no feature.
void ClusterInfluence::count_features(const PieceProblem& problem, std::span<const double> fitted) {
  const Weighting& weighting = problem.weighting;
  const std::vector<std::uint32_t>& cluster_of = weighting.design.of_row;
  std::vector<double> totals(weighting.design.size());
  for_each_used_row(weighting,
                    [&](std::size_t row) { totals[cluster_of[row]] += weight_of_row(weighting, row); });
  for (std::size_t c = 0; c < totals.size(); ++c) {
    for (std::size_t j = 0; j < width(); ++j) of(c)[j] = -totals[c] * fitted[j] / fitted.back();
  }
  const TermSet& terms = problem.plan.terms();
  Indicators indicators;
  constexpr std::size_t kWords = 8;
  for (std::size_t first = 0; first < weighting.used.size(); first += kWords) {
    indicators.assign(problem.columns, first, kWords);
    const auto count = [&](std::size_t j, Planes planes) {
      std::array<Word, kWords> rows{};
      rows.fill(~Word{0});
      for (const Word* plane : planes)
        std::transform(rows.begin(), rows.end(), plane, rows.begin(), std::bit_and());
      for_each_row(rows.data(), kWords, [&](std::size_t row) {
        of(cluster_of[64 * first + row])[j] += weight_of_row(weighting, 64 * first + row);
      });
    };
    for (TermId t = 0; t < terms.size(); ++t)
      indicators.for_each_parameter(terms, t, &weighting.used[first], count);
  }
}

void ClusterInfluence::expect_gaps(const PieceProblem& problem, std::span<const double> parameters) {
  const Weighting& weighting = problem.weighting;
  std::vector<Word> complete = weighting.used;
  for (const Column& column : problem.columns) column.drop_missing(complete);
  const auto rows_of = Ragged<std::size_t>::grouped(weighting.design.size(), [&](const auto& add_row) {
    for_each_used_row(weighting, [&](std::size_t row) {
      if (!has_row(complete.data(), row)) add_row(weighting.design.of_row[row], row);
    });
  });
  parallel_for(rows_of.size(), [&](std::size_t c) {
    const auto rows = rows_of[c];
    if (rows.empty()) return;
    Columns own(rows.size());
    for (const Column& column : problem.columns) own.add_rows_of(column, rows);
    RowWeights weights;
    for (const std::size_t row : rows) weights.counts.push_back(weight_of_row(weighting, row));
    ConditionalSum gaps(problem.plan.terms());
    add_gaps(problem.plan.terms(), problem.zeros, {&own[0], own.size()}, Weighting(rows.size(), weights),
             gaps);
    std::vector<double> expected;
    gaps.expect(parameters, expected);
    std::ranges::transform(of(c), expected, of(c).begin(), std::plus());
  });
}

void ClusterInfluence::add(const ClusterInfluence& piece, std::span<const std::size_t> places) {
  for (std::size_t c = 0; c * width() < sums_.size(); ++c) {
    for (std::size_t j = 0; j < piece.width(); ++j) of(c)[places[j]] += piece.sums_[c * piece.width() + j];
  }
  for (std::size_t j = 0; j < piece.width(); ++j) from_priors_[places[j]] += piece.from_priors_[j];
}

// The estimates are linear in the logarithms of the counts.
void ClusterInfluence::add_saturated(const TermTable& table, std::span<const Column> columns,
                                     const Weighting& weighting, std::span<const double> fitted,
                                     double sign) {
  const std::size_t cells = fitted.size();
  std::vector<double> counts(weighting.design.size() * cells);
  std::vector<double> observed(cells);
  for_each_used_row(weighting, [&](std::size_t row) {
    std::size_t cell = 0;
    for (const Column& column : columns) cell = cell * column.levels + column.at(row);
    counts[weighting.design.of_row[row] * cells + cell] += weight_of_row(weighting, row);
    observed[cell] += weight_of_row(weighting, row);
  });
  const double total = std::accumulate(observed.begin(), observed.end(), 0.0);
  std::vector<double> changes(cells);
  for (std::size_t c = 0; c < weighting.design.size(); ++c) {
    const auto own = std::span(counts).subspan(c * cells, cells);
    const double share = std::accumulate(own.begin(), own.end(), 0.0) / total;
    for (std::size_t cell = 0; cell < cells; ++cell)
      changes[cell] = (own[cell] - share * observed[cell]) / fitted[cell];
    table.add_contrasts(changes, sign, of(c));
  }
  if (sign < 0 || std::ranges::min(observed) > 0) return;
  for (std::size_t cell = 0; cell < cells; ++cell)
    changes[cell] = observed[cell] > 0 ? INFINITY : fitted[cell];
  const std::vector<double> of_empty_cells = table.variances(changes);
  for (std::size_t cell = 1; cell < cells; ++cell)
    from_priors_[table.parameters()[cell]] += of_empty_cells[cell];
}

std::vector<double> ClusterInfluence::variances(const ClusterDesign& design) {
  std::vector<double> result = from_priors_;
  design.add_variances(sums_, width(), result.data());
  return result;
}

}  // namespace hopfit
