#include "learn/learn_validation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/score.hpp"
#include "text/frame_rows.hpp"

namespace hopfit {
namespace {

// Graphs in a row that score no better. One could be noise, and denser ones cost more.
constexpr int kSetbacksToStop = 2;
constexpr double kLeastRidge = 0.25;
constexpr double kMostRidge = 1e6;
constexpr double kMainRidge = 0.5;  // the ridge that suits the interactions would bias the margins

bool can_take_all_pairs(const Learner& learner) {
  const std::vector<std::uint32_t> levels = level_counts(learner.data().variables);
  const std::size_t features = std::accumulate(levels.begin(), levels.end(), std::size_t{0}) - levels.size();
  return !learner.rules().three_way && learner.rules().max_degree >= levels.size() - 1 &&
         features * (std::ranges::max(levels) - 1) <= kMaxVertexParameters;
}

// Each point lets about three times as many false neighbours into a vertex's search as the one before.
std::vector<Sparsity> sparsity_path(const Learner& learner) {
  constexpr double kLargestPValue = 0.5;
  const auto variables = static_cast<double>(learner.data().variables.size());
  std::vector<Sparsity> path;
  for (const double false_neighbours : {0.001, 0.03, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0}) {
    const double evidence = std::log(variables / false_neighbours);
    if (false_neighbours <= kLargestPValue * variables) path.push_back({evidence, evidence});
  }
  if (can_take_all_pairs(learner)) path.emplace_back();
  return path;
}

EstimatorOptions trial_estimator(const Learner& learner, EstimatorOptions options) {
  options = learner.quicker(options);
  if (options.ridge == 0 && options.main_ridge == 0) options.main_ridge = kMainRidge;
  return options;
}

class HeldOutSearch {
 public:
  HeldOutSearch(const Learner& learner, const Dataset& held_out)
      : learner_(learner), columns_(held_out.load_all()), weighting_(held_out.rows, held_out.weights) {}

  double try_model(const Selection& selection, const EstimatorOptions& estimator) {
    FittedModel fitted = learner_.refit(selection.generators, estimator);
    const double score =
        weighting_.mean(score_rows(fitted.model, columns_, 0, estimator.seed).pseudo_log_likelihood);
    trials.add(std::exp(-selection.sparsity.search),
               static_cast<std::int64_t>(Graph(fitted.model.terms).edge_count()), fitted.summary.method,
               estimator.ridge, score);
    if (trials_++ == 0 || score > best_score) {
      best = {selection, estimator, std::move(fitted)};
      best_score = score;
    }
    return score;
  }

  /// Moves a ridge that has this score by `factor` while that helps: up first, since denser graphs want more.
  double climb(const Selection& selection, EstimatorOptions estimator, double score, double factor) {
    constexpr double kNegligible = 1e-6;
    const double start = estimator.ridge;
    double ridge = start;
    for (const double step : {factor, 1 / factor}) {
      for (estimator.ridge = start * step; estimator.ridge >= kLeastRidge && estimator.ridge <= kMostRidge;
           estimator.ridge *= step) {
        const double next = try_model(selection, estimator);
        if (!(next > score + kNegligible * std::abs(score))) break;
        score = next;
        ridge = estimator.ridge;
      }
      if (ridge != start) break;
    }
    return ridge;
  }

  void walk_path(EstimatorOptions estimator) {
    constexpr double kFirstRidge = 4;
    const bool tunes_ridge = estimator.ridge == 0;
    if (tunes_ridge) estimator.ridge = kFirstRidge;
    std::optional<Generators> last;
    int setbacks = 0;
    for (const Sparsity sparsity : sparsity_path(learner_)) {
      if (setbacks >= kSetbacksToStop && sparsity.search > 0) continue;
      const Selection selection = learner_.select(sparsity);
      if (selection.generators == last) continue;
      last = selection.generators;
      const double before = best_score;
      const double score = try_model(selection, estimator);
      if (tunes_ridge) estimator.ridge = climb(selection, estimator, score, 2);
      setbacks = best_score > before ? 0 : setbacks + 1;
    }
    if (tunes_ridge) climb(Selection(best.selection), best.estimator, best_score, 1.5);
  }

  LearnedModel best;
  double best_score = -HUGE_VAL;
  FrameRows<double, std::int64_t, std::string, double, double> trials{"p_value", "edges", "method", "ridge",
                                                                      "mean_pseudo_log_likelihood"};

 private:
  const Learner& learner_;
  Columns columns_;
  Weighting weighting_;
  int trials_ = 0;
};

void note_winner(LearnedModel& best, double score) {
  const EstimatorOptions& estimator = best.estimator;
  best.fitted.record.details.add("validation", Json::object({{"ridge", estimator.ridge},
                                                             {"main_ridge", estimator.main_ridge},
                                                             {"mean_pseudo_log_likelihood", score}}));
  best.fitted.summary.notes.push_back(
      fmt::format("The best held-out pseudo-log-likelihood, {:.6g} a row, came from the {} method with "
                  "--ridge {} --main-ridge {}. validation.csv lists the models tried.",
                  score, best.fitted.summary.method, estimator.ridge, estimator.main_ridge));
}

}  // namespace

LearnedModel choose_by_validation(const Learner& learner, const Dataset& held_out,
                                  const EstimatorOptions& options, Frame& trials) {
  HeldOutSearch search(learner, held_out);
  search.walk_path(trial_estimator(learner, options));
  if (EstimatorOptions asked = search.best.estimator; asked.method != options.method) {
    asked.method = options.method;
    search.try_model(Selection(search.best.selection), asked);
  }
  trials = search.trials.take();
  LearnedModel& best = search.best;
  // A pseudo-likelihood cannot see a false mode, so the default's winner is tested like any of its fits.
  if (best.estimator.method != options.method)
    best.fitted = learner.refit(best.selection.generators, best.estimator, true);
  note_winner(best, search.best_score);
  return std::move(best);
}

}  // namespace hopfit
