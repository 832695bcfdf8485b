#include "estimate/equations/tiled_chains.hpp"

#include <algorithm>
#include <cmath>

#include "estimate/equations/gradient_step.hpp"
#include "inference/random.hpp"
#include "inference/sampling/tiling.hpp"
#include "machine/lazy.hpp"
#include "model/shards.hpp"

namespace hopfit {
namespace {

struct TilePass {
  std::uint64_t seed = 0;
  std::size_t rows = 0;
  int sweeps = 0;  // before each step, or in all if there is none
  int steps = 0;
  double length = 0;  // of a step
};

// A tile's own share of the whole model's values. The planes have only the words of the running rows.
struct TileInput {
  std::size_t tile = 0;
  std::vector<Word> planes;
  std::vector<double> parameters, targets, variances;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(tile, planes, parameters, targets, variances);
  }
};

struct TileOutput {
  std::vector<Word> free_planes;
  std::vector<double> change;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(free_planes, change);
  }
};

std::vector<Word> words_of(std::span<const BlockPlane> planes, std::span<const std::uint32_t> chosen,
                           std::size_t rows) {
  std::vector<Word> words(chosen.size() * (rows / 64));
  auto out = words.begin();
  for (const std::uint32_t plane : chosen) {
    for (std::size_t w = 0; w < rows / 64; ++w) *out++ = planes[plane][w];
  }
  return words;
}

// Plane number i of `words` goes to plane_at(i).
template <class PlaneAt>
void spread_words(std::span<const Word> words, std::size_t rows, const PlaneAt& plane_at) {
  auto in = words.begin();
  for (std::size_t i = 0; in != words.end(); ++i) {
    BlockPlane& plane = plane_at(i);
    for (std::size_t w = 0; w < rows / 64; ++w) plane[w] = *in++;
  }
}

std::vector<double> values_at(std::span<const double> all, std::span<const std::uint32_t> chosen) {
  std::vector<double> values(all.empty() ? 0 : chosen.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = all[chosen[i]];
  return values;
}

class TileModel {
 public:
  TileModel(const TermSet& whole, const Frequencies& frequencies, const TileIndex& index)
      : index_(index),
        terms_(index.own_terms(whole)),
        blank_(terms_, std::vector<double>(terms_.parameter_count())),
        updater_(terms_) {
    for (const VariableId v : index.variables) frequencies_.push_back(frequencies[v]);
    for (TermId t = 0; t < terms_.size(); ++t) {
      if (std::ranges::any_of(terms_[t], [&](VariableId v) { return index.is_free[v]; })) continue;
      for (std::size_t j = terms_.offset(t); j < terms_.offset(t + 1); ++j) held_parameters_.push_back(j);
    }
  }

  TileOutput run(const TilePass& pass, TileInput input) const {
    FullConditionals conditionals = blank_;
    GibbsChains chains(conditionals, random_bits(pass.seed, input.tile), 0, pass.rows);
    spread_words(input.planes, pass.rows, [&](std::size_t i) -> BlockPlane& { return chains.planes()[i]; });
    for (VariableId v = 0; v < terms_.variable_count(); ++v) {
      if (!index_.is_free[v]) chains.hold(v);
    }
    std::vector<double> change(input.targets.size());
    for (int step = 0; step < std::max(pass.steps, 1); ++step) {
      updater_.update(conditionals, input.parameters);
      chains.sweep(pass.sweeps);
      if (pass.steps > 0) take_step(chains, pass.length, input, change);
    }
    return {words_of(chains.planes(), index_.free_planes, pass.rows), std::move(change)};
  }

 private:
  void take_step(const GibbsChains& chains, double length, TileInput& input, std::span<double> change) const {
    for (const std::size_t j : held_parameters_) input.variances[j] = HUGE_VAL;  // so they take no step
    std::vector<double> step = gradient_at(terms_, chains, input.targets);
    turn_into_step(terms_, frequencies_, input.variances, length, step);
    for (std::size_t j = 0; j < step.size(); ++j) {
      input.parameters[j] += step[j];
      change[j] += step[j];
    }
  }

  const TileIndex& index_;
  TermSet terms_;
  FullConditionals blank_;
  ConditionalsUpdater updater_;
  Frequencies frequencies_;
  std::vector<std::size_t> held_parameters_;
};

struct TileCache {
  TileCache(const TermSet& terms, std::size_t tiles) : indices(tiles), models(tiles) {
    for (const std::uint32_t levels : terms.levels())
      first_planes.push_back(first_planes.back() + levels - 1);
  }

  std::vector<std::uint32_t> first_planes{0};
  std::vector<Lazy<TileIndex>> indices;
  std::vector<Lazy<TileModel>> models;
};

struct TilesTask {
  static constexpr std::string_view kKind = "tiles";
  using Round = TilePass;
  using Request = std::vector<TileInput>;
  using Result = std::vector<TileOutput>;

  Lent<TermSet> terms;
  Lent<Frequencies> frequencies;
  Tiling tiling;
  Lazy<TileCache> lazy_cache{};

  const TileCache& cache() const { return lazy_cache.get(*terms, Tiling::kLayers * tiling.tile_count()); }
  const TileIndex& index(std::size_t tile) const {
    return cache().indices[tile].get(*terms, cache().first_planes, tiling.free(tile));
  }

  Result run(const TilePass& pass, const Request& inputs) const {
    Result outputs;
    for (const TileInput& input : inputs) outputs.push_back(run_tile(pass, input));
    return outputs;
  }

  TileOutput run_tile(const TilePass& pass, const TileInput& input) const {
    constexpr std::size_t kMostParametersKept = 2'000'000;  // at some 400 bytes each
    if (terms->parameter_count() > kMostParametersKept)
      return TileModel(*terms, *frequencies, index(input.tile)).run(pass, input);
    return cache().models[input.tile].get(*terms, *frequencies, index(input.tile)).run(pass, input);
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(terms, frequencies, tiling);
  }
};

// No other tile reads these planes, so they can go back while those are still being cut.
void put_back(const TileIndex& index, const TileOutput& output, GibbsChains& chains,
              std::span<double> change) {
  spread_words(output.free_planes, chains.rows(), [&](std::size_t i) -> BlockPlane& {
    return chains.planes()[index.planes[index.free_planes[i]]];
  });
  for (std::size_t i = 0; i < output.change.size(); ++i) change[index.parameters[i]] += output.change[i];
}

class ShardedTiles final : public TiledChains {
 public:
  ShardedTiles(const TermSet& terms, const Frequencies& frequencies, Tiling tiling)
      : task_{terms, frequencies, std::move(tiling)} {}

  void sweep(GibbsChains& chains, std::span<const double> parameters, int turn, int sweeps) const override {
    pass(chains, parameters, turn, sweeps, {});
  }

  std::vector<double> step(GibbsChains& chains, std::span<const double> parameters, int turn,
                           const Steps& steps) const override {
    return pass(chains, parameters, turn, kSweepsPerStep, steps);
  }

 private:
  std::vector<double> pass(GibbsChains& chains, std::span<const double> parameters, int turn, int sweeps,
                           const Steps& steps) const {
    const TilePass pass{chains.next_seed(), chains.rows(), sweeps, steps.targets.empty() ? 0 : kSteps,
                        steps.length};
    const std::size_t count = task_.tiling.tile_count();
    const std::size_t first = turn % Tiling::kLayers * count;
    const std::size_t bundles = bundle_count();
    const auto start = [&](std::size_t bundle) { return first + bundle * count / bundles; };
    const auto cut = [&](std::size_t bundle) {
      std::vector<TileInput> inputs;
      for (std::size_t tile = start(bundle); tile < start(bundle + 1); ++tile) {
        const TileIndex& index = task_.index(tile);
        inputs.push_back({tile, words_of(chains.planes(), index.planes, pass.rows),
                          values_at(parameters, index.parameters), values_at(steps.targets, index.parameters),
                          values_at(steps.variances, index.parameters)});
      }
      return inputs;
    };
    std::vector<double> change(steps.targets.size());
    const auto take_back = [&](std::size_t bundle, const std::vector<TileOutput>& outputs) {
      for (std::size_t i = 0; i < outputs.size(); ++i)
        put_back(task_.index(start(bundle) + i), outputs[i], chains, change);
    };
    const double seconds = sweeps * std::max(pass.steps, 1) * chains.conditionals().sweep_seconds();
    sharded_.map_reduce({bundles, seconds}, pass, cut, take_back);
    return change;
  }

  // A pass is brief, so each thread of a cluster gets its tiles in one message. That changes no result.
  std::size_t bundle_count() const {
    const Runner* const runner = Runner::current();
    const std::size_t tiles = task_.tiling.tile_count();
    return runner != nullptr && runner->has_workers() ? std::min(tiles, runner->working_threads()) : tiles;
  }

  TilesTask task_;
  Sharded<TilesTask> sharded_{task_};
};

}  // namespace

std::unique_ptr<TiledChains> TiledChains::of(const TermSet& terms, const Frequencies& frequencies) {
  Tiling tiling(terms);
  if (tiling.tile_count() == 0) return nullptr;
  return std::make_unique<ShardedTiles>(terms, frequencies, std::move(tiling));
}

}  // namespace hopfit
