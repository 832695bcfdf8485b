#include "estimate/whole/conditional_sum.hpp"

#include <algorithm>
#include <numeric>

#include "machine/parallel_for.hpp"

namespace hopfit {

void ConditionalSum::add(const Submodel& region, std::span<const ImpossibleCells> impossible,
                         std::span<const Column> columns, const Weighting& weighting) {
  const RegionPlan& plan = impossible.empty()
                               ? shared_plans_.try_emplace(region.shape, region.shape).first->second
                               : plans_with_zeros_.emplace_back(region.shape, impossible);
  MarginalTable table;
  tabulator_.tabulate(plan.terms(), plan.graph, plan.model.interior, columns, weighting, table);
  if (table.pattern_count == 0) return;
  const std::vector<std::size_t> indices = region.parameters(terms_, plan);
  for (std::size_t j = 0; j < indices.size(); ++j)
    observed_[indices[j]] += table.counts.margins[plan.first_parameter() + j];
  parameters_.push_back(indices);

  MarginalTable& patterns = blocks_.emplace_back(Block{&plan, {}}).table;
  patterns.pattern_count = table.pattern_count;
  patterns.has_clamps = table.has_clamps;
  patterns.planes = std::move(table.planes);
  patterns.counts.patterns = std::move(table.counts.patterns);
}

void ConditionalSum::gather(std::size_t block, std::span<const double> parameters,
                            std::vector<double>& own) const {
  own.resize(parameters_[block].size());
  std::ranges::transform(parameters_[block], own.begin(), [&](std::size_t j) { return parameters[j]; });
}

// Each block has its own place for its results, so that the sums' order does not depend on the threads.
double ConditionalSum::expect(std::span<const double> parameters, std::vector<double>& expected) const {
  constexpr std::size_t kBlocksWorthThreads = 1000;
  std::vector<double> logs(blocks_.size());
  std::vector<double> shares(parameters_.items().size());
  struct Scratch {
    ConditionalMoments moments;
    std::vector<double> own;
  };
  const auto expect_block = [&](Scratch& scratch, std::size_t b) {
    gather(b, parameters, scratch.own);
    scratch.moments.assign(blocks_[b].plan->model, blocks_[b].table);
    logs[b] = scratch.moments.expect(blocks_[b].table.counts.patterns.data(), scratch.own.data(),
                                     &shares[parameters_.start(b)]);
  };
  parallel_for_with(
      blocks_.size(), [] { return Scratch(); }, expect_block,
      Sharing::only_if(blocks_.size() >= kBlocksWorthThreads, 64));
  expected.assign(parameters.size(), 0);
  for (std::size_t i = 0; i < shares.size(); ++i) expected[parameters_.items()[i]] += shares[i];
  return static_cast<double>(std::accumulate(logs.begin(), logs.end(), 0.0L));
}

void ConditionalSum::add_covariance(std::span<const double> parameters, double sign,
                                    PaddedMatrix& matrix) const {
  ConditionalMoments moments;
  PaddedMatrix part;
  std::vector<double> own;
  std::vector<double> expected;
  for (std::size_t b = 0; b < blocks_.size(); ++b) {
    gather(b, parameters, own);
    expected.resize(own.size());
    part.reset(own.size());
    moments.assign(blocks_[b].plan->model, blocks_[b].table);
    moments.inform(blocks_[b].table.counts.patterns.data(), own.data(), expected.data(), part[0],
                   part.stride());
    const auto index = parameters_[b];
    for (std::size_t i = 0; i < own.size(); ++i) {
      for (std::size_t j = i; j < own.size(); ++j) {
        matrix[std::min(index[i], index[j])][std::max(index[i], index[j])] += sign * part[i][j];
      }
    }
  }
}

}  // namespace hopfit
