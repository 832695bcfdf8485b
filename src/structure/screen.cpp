#include "structure/screen.hpp"

#include <algorithm>
#include <cmath>

#include "machine/control.hpp"
#include "structure/evidence.hpp"

namespace hopfit {
namespace {

// Close to a chi-square's normal score, and much cheaper than its evidence.
double rough_score(double chi_square, double df) { return std::sqrt(chi_square) - std::sqrt(df - 0.5); }

}  // namespace

void Screen::tabulate_excess(VariableId candidate) {
  const SearchData& data = model_->data();
  const std::span<const double> theirs = data.frequencies[candidate];
  const std::size_t width = theirs.size();
  excess_.resize((residuals_->totals.size() + 1) * width);
  std::fill_n(excess_.begin(), width, 0.0);
  for (std::size_t k = 0; k < residuals_->totals.size(); ++k) {
    const double* sums = &residuals_->by_plane[k * data.planes.items().size() + data.planes.start(candidate)];
    const double total = residuals_->totals[k] - (data.columns[candidate].has_missing ? *sums++ : 0);
    double* const row = &excess_[(k + 1) * width];
    row[0] = 0;
    for (std::size_t l = 1; l < width; ++l) {
      row[l] = sums[l - 1] - total * theirs[l];
      row[0] -= row[l];
    }
    for (std::size_t l = 0; l < width; ++l) excess_[l] -= row[l];
  }
}

// Sums term(excess, expected, the vertex's level, the candidate's level) over the cells that can occur.
template <class Term>
double Screen::sum_cells(VariableId candidate, const Term& term) const {
  const SearchData& data = model_->data();
  const std::span<const double> own = data.frequencies[model_->vertex()];
  const std::span<const double> theirs = data.frequencies[candidate];
  const double spread = residuals_->total_spread * data.observed_shares[candidate];
  double sum = 0;
  for (std::size_t k = 0; k < own.size(); ++k) {
    for (std::size_t l = 0; l < theirs.size(); ++l) {
      const double expected = spread * own[k] * theirs[l];
      if (expected > 0) sum += term(excess_[k * theirs.size() + l], expected, k, l);
    }
  }
  return sum;
}

double Screen::trend_statistic(VariableId candidate) const {
  const SearchData& data = model_->data();
  const std::span<const double> own = data.scores(model_->vertex());
  const std::span<const double> theirs = data.scores(candidate);
  if (own.empty() || theirs.empty()) return 0;
  const double sum = sum_cells(
      candidate, [&](double excess, double, auto k, auto l) { return excess * own[k] * theirs[l]; });
  return sum * sum /
         (residuals_->total_spread * data.observed_shares[candidate] * residuals_->trend_variance *
          score_variance(theirs, data.frequencies[candidate].subspan(1)));
}

// Pearson's statistic comes first, and the deviance, which rare cells cannot inflate, only if it matters.
double Screen::promise(VariableId candidate, double to_beat) {
  tabulate_excess(candidate);
  const auto df =
      static_cast<double>(residuals_->totals.size() * model_->data().level_planes(candidate).size());
  const double pearson = sum_cells(
      candidate, [](double excess, double expected, auto, auto) { return excess * excess / expected; });
  const double trend = df > 1 ? trend_statistic(candidate) : 0;
  const auto score = [&](double factor) {
    return std::max(rough_score(factor * pearson, df), rough_score(factor * trend, 1));
  };
  if (!(score(1) > to_beat) || pearson == 0 || keeps_all_) return score(1);
  const double deviance = sum_cells(candidate, [](double excess, double expected, auto, auto) {
    return cell_deviance(std::max(expected + excess, 0.0), expected);
  });
  return score(std::clamp(deviance / pearson, 0.0, 1.0));
}

// The best eligible candidates among those that promise more than `floor`, as a heap with the worst on top.
Screen::Ranking Screen::rank(std::size_t count, double floor,
                             const std::function<bool(VariableId)>& is_eligible) {
  const SearchData& data = model_->data();
  const std::span<const double> own = data.frequencies[model_->vertex()];
  const double scale = residuals_->totals.size() == 1 ? residuals_->total_spread * own[0] * own[1] : 0;
  Ranking kept;
  for (VariableId v = 0; v < data.size(); ++v) {
    const double to_beat = kept.size() < count ? floor : -kept.front().first;
    // Two binary variables need no table, and nearly all pairs end here.
    const double excess =
        residuals_->by_plane[data.planes.start(v)] - residuals_->totals[0] * data.binary_shares[v];
    const double bar = std::max(to_beat + std::sqrt(0.5), 0.0);
    if (excess * excess < bar * bar * scale * data.binary_shares[v] * (1 - data.binary_shares[v]) ||
        !data.varies[v])
      continue;
    const double score = promise(v, to_beat);
    if (!(score > to_beat) || !is_eligible(v)) continue;
    kept.emplace_back(-score, v);
    std::ranges::push_heap(kept);
    if (kept.size() <= count) continue;
    std::ranges::pop_heap(kept);
    kept.pop_back();
  }
  return kept;
}

// The last list's weakest is a good guess at this one's, and spares most candidates a closer look.
std::vector<VariableId> Screen::shortlist(const VertexModel& model, const Residuals& residuals,
                                          std::size_t count,
                                          const std::function<bool(VariableId)>& is_eligible) {
  constexpr double kLeeway = 0.25;
  check_cancelled();
  model_ = &model;
  residuals_ = &residuals;
  keeps_all_ = model.data().size() <= count && !model.data().rules.three_way;
  Ranking kept = weakest_ ? rank(count, *weakest_ - kLeeway, is_eligible) : Ranking();
  if (kept.size() < count) kept = rank(count, -HUGE_VAL, is_eligible);
  weakest_ = kept.size() < count ? std::nullopt : std::optional(-kept.front().first);
  std::ranges::sort(kept);
  std::vector<VariableId> best(kept.size());
  std::ranges::transform(kept, best.begin(), [](const auto& entry) { return entry.second; });
  return best;
}

}  // namespace hopfit
