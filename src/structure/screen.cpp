#include "structure/screen.hpp"

#include <algorithm>
#include <cmath>

#include "structure/evidence.hpp"

namespace hopfit {
namespace {

// Close to a chi-square's normal score, and much cheaper than its evidence.
double rough_score(double chi_square, double df) { return std::sqrt(chi_square) - std::sqrt(df - 0.5); }

}  // namespace

// Pearson's statistic comes first, and the deviance, which rare cells cannot inflate, only if it matters.
double Screen::promise(VariableId candidate, double to_beat) {
  const SearchData& data = model_->data();
  const std::span<const double> own = data.frequencies[model_->vertex()];
  const std::span<const double> theirs = data.frequencies[candidate];
  const std::size_t width = theirs.size();
  const bool has_missing = data.columns[candidate].has_missing;
  excess_.resize(own.size() * width);
  std::fill_n(excess_.begin(), width, 0.0);
  for (std::size_t k = 1; k < own.size(); ++k) {
    const double* sums = &sums_[(k - 1) * data.planes.items().size() + data.planes.start(candidate)];
    const double total = totals_[k - 1] - (has_missing ? *sums++ : 0);
    double* const row = &excess_[k * width];
    row[0] = 0;
    for (std::size_t l = 1; l < width; ++l) row[0] -= row[l] = sums[l - 1] - total * theirs[l];
    for (std::size_t l = 0; l < width; ++l) excess_[l] -= row[l];
  }
  const double spread = residuals_->total_spread * data.observed_shares[candidate];
  const auto sum_cells = [&](const auto& term) {
    double sum = 0;
    for (std::size_t k = 0; k < own.size(); ++k) {
      for (std::size_t l = 0; l < width; ++l) {
        const double expected = spread * own[k] * theirs[l];
        if (expected > 0) sum += term(excess_[k * width + l], expected, k, l);
      }
    }
    return sum;
  };
  const double pearson =
      sum_cells([](double excess, double expected, auto, auto) { return excess * excess / expected; });
  const auto df = static_cast<double>((own.size() - 1) * (width - 1));
  double trend = 0;
  if (df > 1 && !data.scores(candidate).empty() && !data.scores(model_->vertex()).empty()) {
    const auto a = data.scores(model_->vertex());
    const auto b = data.scores(candidate);
    const double sum = sum_cells([&](double excess, double, auto k, auto l) { return excess * a[k] * b[l]; });
    trend = sum * sum / (spread * residuals_->trend_variance * score_variance(b, theirs.subspan(1)));
  }
  const auto score = [&](double factor) {
    return std::max(rough_score(factor * pearson, df), rough_score(factor * trend, 1));
  };
  if (!(score(1) > to_beat) || pearson == 0) return score(1);
  const double deviance = sum_cells([](double excess, double expected, auto, auto) {
    return cell_deviance(std::max(expected + excess, 0.0), expected);
  });
  return score(std::clamp(deviance / pearson, 0.0, 1.0));
}

std::vector<VariableId> Screen::shortlist(const VertexModel& model, const Residuals& residuals,
                                          std::size_t count,
                                          const std::function<bool(VariableId)>& is_eligible) {
  model_ = &model;
  residuals_ = &residuals;
  residuals.sum(model.data().planes.items(), sums_);
  residuals.sum(std::array{model.rows()}, totals_);
  std::vector<std::pair<double, VariableId>> kept;  // a heap of negated promises, with the worst on top
  for (VariableId v = 0; v < model.data().size(); ++v) {
    if (!model.data().varies[v]) continue;
    const double to_beat = kept.size() < count ? -HUGE_VAL : -kept.front().first;
    const double score = promise(v, to_beat);
    if (!(score > to_beat) || !is_eligible(v)) continue;
    kept.emplace_back(-score, v);
    std::ranges::push_heap(kept);
    if (kept.size() <= count) continue;
    std::ranges::pop_heap(kept);
    kept.pop_back();
  }
  std::ranges::sort(kept);
  std::vector<VariableId> best(kept.size());
  std::ranges::transform(kept, best.begin(), [](const auto& entry) { return entry.second; });
  return best;
}

}  // namespace hopfit
