#include "api/learn_validation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/score.hpp"
#include "io/csv_writer.hpp"
#include "io/output_file.hpp"

namespace hopfit {
namespace {

constexpr int kSetbacksToStop = 2;
constexpr int kLargestRidgeStep = 12;

// Step 0 leaves the prior to fit's own rules; then come 1/4, 1, 4, ...
double ridge_at(int step) { return step == 0 ? 0 : std::pow(4.0, step - 2); }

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

class HeldOutSearch {
 public:
  HeldOutSearch(const Learner& learner, const Dataset& held_out, const EstimatorOptions& options)
      : learner_(learner),
        options_(options),
        columns_(held_out.load_all()),
        weighting_(held_out.rows, held_out.weights) {}

  /// Returns whether this graph gave the best score so far.
  bool try_graph(const Selection& selection) {
    const double before = best_score;
    if (options_.ridge > 0) {
      try_model(selection, options_.ridge);
    } else {
      tune_ridge(selection);
    }
    return best_score > before;
  }

  std::optional<LearnedModel> best;
  double best_score = -HUGE_VAL;
  CsvText trials;

 private:
  double try_model(const Selection& selection, double ridge) {
    FittedModel fitted = learner_.refit(learner_.data().weights, selection.generators, ridge);
    const double score =
        weighting_.mean(score_rows(fitted.model, columns_, 0, options_.seed).pseudo_log_likelihood);
    trials.number(std::exp(-selection.sparsity.search))
        .integer(static_cast<std::int64_t>(Graph(fitted.model.terms).edge_count()));
    trials.number(ridge).number(score).end_row();
    if (!best || score > best_score) {
      best = {selection, ridge, std::move(fitted)};
      best_score = score;
    }
    return score;
  }

  // Climbs from the last graph's ridge, upwards first, since a denser graph wants more.
  void tune_ridge(const Selection& selection) {
    const int start = ridge_step_;
    double score = try_model(selection, ridge_at(start));
    for (const int direction : {1, -1}) {
      for (int step = start + direction; step >= 0 && step <= kLargestRidgeStep; step += direction) {
        const double next = try_model(selection, ridge_at(step));
        if (!(next > score)) break;
        score = next;
        ridge_step_ = step;
      }
      if (ridge_step_ != start) return;
    }
  }

  const Learner& learner_;
  const EstimatorOptions& options_;
  Columns columns_;
  Weighting weighting_;
  int ridge_step_ = 2;
};

}  // namespace

LearnedModel choose_by_validation(const Learner& learner, const Dataset& held_out,
                                  const EstimatorOptions& options, const std::filesystem::path& trials) {
  HeldOutSearch search(learner, held_out, options);
  std::optional<Generators> last;
  int setbacks = 0;
  for (const Sparsity sparsity : sparsity_path(learner)) {
    const Selection selection = learner.select(learner.data().weights, sparsity);
    if (selection.generators == last) continue;
    last = selection.generators;
    setbacks = search.try_graph(selection) ? 0 : setbacks + 1;
    if (setbacks == kSetbacksToStop) break;
  }
  write_file(trials, fmt::format("p_value,edges,ridge,mean_pseudo_log_likelihood\n{}", search.trials.view()));
  LearnedModel best = std::move(search.best).value();  // NOLINT(*-optional-access): the path is never empty
  best.fitted.record.add(
      "validation", Json::object({{"ridge", best.ridge}, {"mean_pseudo_log_likelihood", search.best_score}}));
  best.fitted.summary.notes.push_back(
      fmt::format("The held-out pseudo-log-likelihood is {:.6g} a row, with --ridge {}. validation.csv lists "
                  "the models tried.",
                  search.best_score, best.ridge));
  return best;
}

}  // namespace hopfit
