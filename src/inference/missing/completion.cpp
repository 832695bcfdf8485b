#include "inference/missing/completion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "data/bit_kernels.hpp"
#include "hopfit/error.hpp"
#include "inference/impossible.hpp"
#include "inference/missing/gap_inference.hpp"
#include "inference/sampling/sampler.hpp"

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

class RowCompleter {
 public:
  RowCompleter(const Distribution& model, const Columns& data, const CompletionRequest& request)
      : model_(model), factors_(model), data_(data), request_(request), outcomes_(data.rows()) {
    constexpr double kCellsPerSweep = 256;
    if (!has_impossible()) request_.max_cells = std::min(request.max_cells, kCellsPerSweep * request.sweeps);
  }

  Completion complete() {
    const Columns columns = run_chains({model_.terms, model_.parameters}, data_.rows(), request_.seed,
                                       [&](GibbsChains& chains, std::size_t block) { fill(chains, block); });
    if (has_impossible()) require_exact();
    return {columns, static_cast<std::size_t>(std::ranges::count(outcomes_, kOutOfReach))};
  }

 private:
  enum Outcome : std::uint8_t { kExact, kOutOfReach, kImpossible };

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

  // Returns the values that are out of reach, if any are.
  std::vector<BlockPlane> fill_exactly(GibbsChains& rows, std::size_t block) {
    const BlockPlane ruled_out = impossible_rows(model_, data_, block);
    std::vector<BlockPlane> left;
    GapInference inference;
    for (GapWalker gap(factors_, rows, missing_values(data_, block)); gap.next();) {
      Outcome& outcome = outcomes_[block * kBlockRows + gap.row()];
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

  // Gibbs chains cannot be trusted to get round impossible cells.
  void require_exact() const {
    for (std::size_t row = 0; row < outcomes_.size(); ++row) {
      if (outcomes_[row] == kOutOfReach)
        throw InputError(
            fmt::format("row {} misses too many values for exact inference; raise --memory", row + 1));
      if (outcomes_[row] == kImpossible)
        throw InputError(fmt::format(
            "the model rules out row {}, however it is completed; correct or remove it", row + 1));
    }
  }

  const Distribution& model_;
  LinkedFactors factors_;
  const Columns& data_;
  CompletionRequest request_;
  std::vector<Outcome> outcomes_;  // by row
};

}  // namespace

Completion complete_rows(const Distribution& model, const Columns& data, const CompletionRequest& request) {
  return RowCompleter(model, data, request).complete();
}

}  // namespace hopfit
