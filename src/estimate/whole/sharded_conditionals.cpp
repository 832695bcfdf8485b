#include "estimate/whole/sharded_conditionals.hpp"

#include <algorithm>
#include <numeric>

#include "machine/lazy.hpp"
#include "model/shards.hpp"

namespace hopfit {

struct ShardSum : ConditionalSum {
  ShardSum(const LentProblem& whole, std::span<const VariableId> variables) : ConditionalSum(*whole.terms) {
    Tabulator tabulator;
    for (const VariableId v : variables) {
      const Submodel region(*whole.terms, with_neighbours(*whole.graph, {&v, 1}), {&v, 1});
      add(region, {}, whole.columns_of(region.members), *whole.weighting, tabulator);
    }
  }
};

struct ConditionalsTask {
  static constexpr std::string_view kKind = "joint-pseudo";
  enum class Round : std::uint8_t { kSpread, kMoments, kCovariances };
  using Request = std::pair<std::size_t, std::vector<double>>;  // the shard, and its parameters
  struct Result {
    RegionSpread spread;
    RegionMoments moments;
    std::vector<std::vector<double>> triangles;

    template <class Archive>
    void transfer(Archive& archive) {
      archive(spread, moments, triangles);
    }
  };

  LentProblem whole;
  Ragged<VariableId> shards;
  Lazy<std::vector<Lazy<ShardSum>>> sums{};

  Result run(Round round, const Request& request) const {
    const auto& [shard, own] = request;
    const ShardSum& sum = sums.get(shards.size())[shard].get(whole, shards[shard]);
    if (round == Round::kSpread) return {sum.spread(), {}, {}};
    Result result{{}, sum.moments_at(own), {}};
    if (round != Round::kCovariances) return result;
    ConditionalMoments moments;
    for (std::size_t region = 0; region < sum.spread().parameters.size(); ++region)
      result.triangles.push_back(sum.triangle_at(region, own, moments));
    return result;
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(whole, shards);
  }
};

namespace {

double values_read(const WholeProblem& problem) {
  return static_cast<double>(problem.data.rows) * static_cast<double>(problem.terms.parameter_count());
}

// Each has plans of its own, so a small model gets few.
Ragged<VariableId> runs_of_variables(const WholeProblem& problem) {
  constexpr double kLeastValues = 1e6;
  constexpr double kMostShards = 256;
  const std::vector<VariableId> variables = varying_variables(problem.terms);
  const std::size_t count =
      std::min(variables.size(),
               static_cast<std::size_t>(std::clamp(values_read(problem) / kLeastValues, 1.0, kMostShards)));
  Ragged<VariableId> runs;
  for (std::size_t i = 0; i < count; ++i)
    runs.push_back(
        std::span(variables).first((i + 1) * variables.size() / count).subspan(i * variables.size() / count));
  return runs;
}

}  // namespace

struct ShardedConditionals::Work {
  explicit Work(const WholeProblem& problem) : task{problem.lent(), runs_of_variables(problem)} {}

  ConditionalsTask task;
  Sharded<ConditionalsTask> sharded{task};
};

ShardedConditionals::ShardedConditionals(const WholeProblem& problem)
    : work_(std::make_unique<Work>(problem)), observed_(problem.terms.parameter_count()) {
  constexpr double kSecondsToCountAValue = 2e-10;
  work_->sharded.map_reduce(
      {work_->task.shards.size(), kSecondsToCountAValue * values_read(problem)},
      ConditionalsTask::Round::kSpread,
      [](std::size_t shard) {
        return ConditionalsTask::Request{shard, {}};
      },
      [&](std::size_t, ConditionalsTask::Result&& result) {
        const RegionSpread& spread = spreads_.emplace_back(std::move(result.spread));
        spread.add_to(spread.observed, observed_);
        seconds_ += spread.seconds;
      });
}

ShardedConditionals::~ShardedConditionals() = default;

double ShardedConditionals::expect(std::span<const double> parameters, std::vector<double>& expected,
                                   PaddedMatrix* covariance) const {
  using enum ConditionalsTask::Round;
  constexpr double kCostOfCovariances = 10;
  expected.assign(parameters.size(), 0);
  long double sum = 0;
  work_->sharded.map_reduce(
      {spreads_.size(), seconds_ * (covariance != nullptr ? kCostOfCovariances : 1)},
      covariance != nullptr ? kCovariances : kMoments,
      [&](std::size_t shard) {
        return ConditionalsTask::Request{shard, spreads_[shard].gather(parameters)};
      },
      [&](std::size_t shard, const ConditionalsTask::Result& result) {
        sum = std::accumulate(result.moments.logs.begin(), result.moments.logs.end(), sum);
        spreads_[shard].add_to(result.moments.expected, expected);
        for (std::size_t region = 0; region < result.triangles.size(); ++region)
          spreads_[shard].add_triangle(region, result.triangles[region], 1, *covariance);
      });
  return static_cast<double>(sum);
}

}  // namespace hopfit
