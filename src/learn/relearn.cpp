#include "learn/relearn.hpp"

#include <algorithm>
#include <cmath>

#include "inference/random.hpp"
#include "model/scale.hpp"
#include "model/shards.hpp"
#include "structure/resample.hpp"

namespace hopfit {
namespace {

struct ShareDraw : Subsampling {
  std::uint64_t seed;
};

// Whether levels that are numbers are mere codes is for the whole sample to say.
std::vector<EdgeStrength> edges_by_order(Distribution model) {
  for (Variable& variable : model.variables) {
    if (variable.scale != Scale::kNominal) continue;
    variable.scores = linear_scores(variable);
    if (!variable.scores.empty()) variable.scale = Scale::kOrdered;
  }
  return edge_strengths(model);
}

struct RelearnTask {
  static constexpr std::string_view kKind = "bootstrap";
  using Round = NoRound;
  using Request = std::vector<ShareDraw>;
  using Result = std::vector<std::vector<EdgeStrength>>;

  // A fit that is made of batches gets a session of its own, which keeps them on this thread.
  Result run(NoRound /*round*/, const Request& draws) const {
    Session alone(1);
    Result edges;
    for (const ShareDraw& draw : draws) edges.push_back(learn_from(draw, alone));
    return edges;
  }

  std::vector<EdgeStrength> learn_from(const ShareDraw& draw, Session& session) const {
    check_cancelled();
    auto [some, their_weights] = draw_share(columns, weights, draw.share, draw.seed);
    const std::size_t rows = some.rows();
    if (their_weights.observations(rows) < 2) return {};
    LoadedData loaded;
    loaded.data = {variables, rows, std::move(their_weights), std::make_shared<ColumnsInMemory>(some)};
    LearnOptions options;
    options.selection.combine = combine;
    options.estimator = estimator;
    const Learner learner(loaded, options, rules, zeros, session);
    const Generators generators = learner.select(draw.sparsity).generators;
    if (generators.empty()) return {};
    loaded.data.weights.clusters.clear();  // they would only serve standard errors
    loaded.data.weights.order = RowOrder::kIndependent;
    if (has_scores(
            variables)) {  // their firm prior must weigh as much against the data as in the whole sample
      std::vector<double>& counts = loaded.data.weights.counts;
      counts.resize(rows, 1);
      for (double& count : counts) count *= std::round(1 / draw.share);
    }
    return edges_by_order(learner.refit(generators, estimator).model);
  }

  template <class Archive>
  void transfer(Archive& archive) {
    std::size_t count = variables.size();
    archive(count);
    variables.resize(count);
    for (Variable& variable : variables)
      archive(variable.name, variable.levels, variable.scale, variable.scores);
    archive(columns, weights, rules, zeros, combine, estimator);
  }

  std::vector<Variable> variables;
  Columns columns;
  RowWeights weights;
  SearchRules rules;
  std::vector<ImpossibleCells> zeros;
  Combine combine{};
  EstimatorOptions estimator;
};

}  // namespace

void relearn(const Learner& learner, const LearnedModel& learned, std::span<const Subsampling> subsamples,
             const std::function<void(std::size_t, std::span<const EdgeStrength>)>& take) {
  constexpr std::size_t kEnoughBatches = 512;
  const RelearnTask task{learner.data().variables,
                         learner.columns(),
                         learner.data().weights,
                         learner.rules(),
                         learner.zeros(),
                         learner.options().selection.combine,

                         learner.quicker(learned.estimator)};
  const std::size_t count = std::min(subsamples.size(), kEnoughBatches);
  const auto start = [&](std::size_t batch) { return batch * subsamples.size() / count; };
  Sharded(task).map_reduce(
      {.count = count, .is_logged = true}, {},
      [&](std::size_t batch) {
        RelearnTask::Request draws;
        for (std::size_t b = start(batch); b < start(batch + 1); ++b)
          draws.push_back({subsamples[b], random_bits(task.estimator.seed, b)});
        return draws;
      },
      [&](std::size_t batch, RelearnTask::Result&& found) {
        for (std::size_t i = 0; i < found.size(); ++i) take(start(batch) + i, found[i]);
      });
}

}  // namespace hopfit
