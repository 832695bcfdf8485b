#include "inference/missing/completion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "data/bit_kernels.hpp"
#include "hopfit/error.hpp"
#include "inference/impossible.hpp"
#include "inference/missing/gap_inference.hpp"
#include "inference/missing/lone_values.hpp"
#include "inference/random.hpp"
#include "inference/row_shards.hpp"
#include "inference/sampling/sampler.hpp"
#include "machine/lazy.hpp"

namespace hopfit {
namespace {

// Sets each open value to the level that its chain visits most.
void set_most_visited(const TermSet& terms, GibbsChains& chains, std::span<const BlockPlane> open, int sweeps,
                      const std::function<void()>& step) {
  const auto for_each_value = [&](const auto& visit) {
    std::size_t first = 0;
    for (VariableId v = 0; v < open.size(); ++v) {
      for_each_row(open[v].data(), kBlockWords, [&](std::size_t row) {
        visit(v, row, first);
        first += terms.levels(v);
      });
    }
    return first;
  };
  std::vector<std::uint32_t> visits(for_each_value([](VariableId, std::size_t, std::size_t) {}));
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    step();
    for_each_value(
        [&](VariableId v, std::size_t row, std::size_t first) { ++visits[first + chains.level(v, row)]; });
  }
  for_each_value([&](VariableId v, std::size_t row, std::size_t first) {
    const auto own = std::span(visits).subspan(first, terms.levels(v));
    chains.set_level(v, row, static_cast<Level>(std::ranges::max_element(own) - own.begin()));
  });
}

enum class RowOutcome : std::uint8_t { kExact, kOutOfReach, kImpossible };

struct CompletedShard {
  Columns columns;
  std::vector<RowOutcome> outcomes;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(columns, outcomes);
  }
};

class RowCompleter {
 public:
  RowCompleter(const Distribution& model, const LinkedFactors& factors, const LoneValues& lone,
               const Columns& data, const CompletionRequest& request)
      : model_(model),
        factors_(factors),
        lone_(lone),
        data_(data),
        request_(request),
        outcomes_(data.rows()) {
    constexpr double kCellsPerSweep = 256;
    if (!has_impossible()) request_.max_cells = std::min(request.max_cells, kCellsPerSweep * request.sweeps);
  }

  CompletedShard complete(const FullConditionals& conditionals, std::uint64_t seed) {
    Columns columns = run_chains(conditionals, data_.rows(), seed,
                                 [&](GibbsChains& chains, std::size_t block) { fill(chains, block); });
    return {std::move(columns), std::move(outcomes_)};
  }

 private:
  using enum RowOutcome;

  bool has_impossible() const { return !model_.impossible.empty(); }

  void fill(GibbsChains& chains, std::size_t block) {
    chains.load(data_);
    const std::vector<BlockPlane> left = fill_exactly(chains, block);
    if (!left.empty() && !has_impossible()) fill_by_sampling(chains, left);
  }

  void fill_by_sampling(GibbsChains& chains, const std::vector<BlockPlane>& open) const {
    chains.free_only(open);
    const Sampler sampler = Sampler::thorough(model_.terms, model_.parameters, chains);
    sampler.start(chains);
    sampler.sweep(chains, request_.draw ? request_.sweeps : request_.sweeps / 4);
    if (!request_.draw)
      set_most_visited(model_.terms, chains, open, request_.sweeps, [&] { sampler.sweep(chains, 1); });
  }

  void fill_lone_values(GibbsChains& rows, std::span<BlockPlane> open) const {
    lone_.take(rows, open, [&](const LoneValues::Value& value) {
      const std::size_t level =
          request_.draw ? weighted_choice(value.odds, value.total * random_uniform(rows.next_seed(), 0))
                        : value.likeliest();
      rows.set_level(value.variable, value.row, static_cast<Level>(level));
    });
  }

  // Returns the values that are out of reach, if any are.
  std::vector<BlockPlane> fill_exactly(GibbsChains& rows, std::size_t block) {
    const BlockPlane ruled_out = impossible_rows(model_, data_, block);
    std::vector<BlockPlane> left;
    std::vector<BlockPlane> open = missing_values(data_, block);
    if (!has_impossible()) fill_lone_values(rows, open);
    GapInference inference;
    for (GapWalker gap(factors_, rows, std::move(open)); gap.next();) {
      RowOutcome& outcome = outcomes_[block * kBlockRows + gap.row()];
      if (!inference.solve(gap.given(), request_.max_cells)) {
        outcome = std::max(outcome, kOutOfReach);
        gap.mark(left);
      } else if (has_impossible() && (ruled_out.test(gap.row()) || inference.log_z() == -HUGE_VAL)) {
        outcome = kImpossible;
      } else if (request_.draw) {
        gap.fill(inference.draw(rows.next_seed()));
      } else {
        gap.fill(has_impossible() ? inference.most_probable() : inference.most_probable_levels());
      }
    }
    return left;
  }

  const Distribution& model_;
  const LinkedFactors& factors_;
  const LoneValues& lone_;
  const Columns& data_;
  CompletionRequest request_;
  std::vector<RowOutcome> outcomes_;  // by row
};

struct CompletionTask {
  static constexpr std::string_view kKind = "impute";
  using Round = NoRound;
  using Request = RowShard;
  using Result = CompletedShard;

  Lent<Distribution> model;
  CompletionRequest request;
  Lazy<LinkedFactors> factors{};
  Lazy<LoneValues> lone{};
  Lazy<FullConditionals> conditionals{};

  CompletedShard run(NoRound /*round*/, const RowShard& shard) const {
    const LinkedFactors& linked = factors.get(*model);
    return RowCompleter(*model, linked, lone.get(linked), shard.rows, request)
        .complete(conditionals.get(model->terms, model->parameters), shard.own_seed(request.seed));
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(model, request);
  }
};

// Gibbs chains cannot be trusted to get round impossible cells.
void require_exact(std::span<const RowOutcome> outcomes) {
  for (std::size_t row = 0; row < outcomes.size(); ++row) {
    if (outcomes[row] == RowOutcome::kOutOfReach)
      throw InputError(
          fmt::format("row {} misses too many values for exact inference; raise --memory", row + 1));
    if (outcomes[row] == RowOutcome::kImpossible)
      throw InputError(
          fmt::format("the model rules out row {}, however it is completed; correct or remove it", row + 1));
  }
}

}  // namespace

Completion complete_rows(const Distribution& model, const Columns& data, const CompletionRequest& request) {
  const CompletionTask task{model, request};
  const RowShards cuts(
      data, task.conditionals.get(model.terms, model.parameters).sweep_seconds() * slowing_by_gaps(data));
  BlockColumns completed(model.terms.levels(), data.rows());
  std::vector<RowOutcome> outcomes;
  const auto append = [&](std::size_t shard, const CompletedShard& part) {
    completed.set_rows(cuts.first_block(shard), part.columns);
    outcomes.insert(outcomes.end(), part.outcomes.begin(), part.outcomes.end());
  };
  Sharded(task).map_reduce(
      cuts.logged_shards(), {}, [&](std::size_t shard) { return cuts.cut(shard); }, append);
  if (!model.impossible.empty()) require_exact(outcomes);
  return {completed.columns(),
          static_cast<std::size_t>(std::ranges::count(outcomes, RowOutcome::kOutOfReach))};
}

}  // namespace hopfit
