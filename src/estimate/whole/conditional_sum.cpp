#include "estimate/whole/conditional_sum.hpp"

#include <algorithm>
#include <numeric>

#include "machine/parallel_for.hpp"

namespace hopfit {

std::vector<double> RegionSpread::gather(std::span<const double> all) const {
  std::vector<double> own(parameters.items().size());
  std::ranges::transform(parameters.items(), own.begin(), [&](std::size_t j) { return all[j]; });
  return own;
}

void RegionSpread::add_to(std::span<const double> spread, std::span<double> all) const {
  for (std::size_t i = 0; i < spread.size(); ++i) all[parameters.items()[i]] += spread[i];
}

void RegionSpread::add_triangle(std::size_t region, std::span<const double> triangle, double sign,
                                PaddedMatrix& matrix) const {
  const auto index = parameters[region];
  auto value = triangle.begin();
  for (std::size_t i = 0; i < index.size(); ++i) {
    for (std::size_t j = i; j < index.size(); ++j)
      matrix[std::min(index[i], index[j])][std::max(index[i], index[j])] += sign * *value++;
  }
}

void ConditionalSum::add(const Submodel& region, std::span<const ImpossibleCells> impossible,
                         std::span<const Column> columns, const Weighting& weighting, Tabulator& tabulator) {
  check_cancelled();
  const RegionPlan& plan = impossible.empty()
                               ? shared_plans_.try_emplace(region.shape, region.shape).first->second
                               : plans_with_zeros_.emplace_back(region.shape, impossible);
  MarginalTable table;
  tabulator.tabulate(plan.terms(), plan.graph, plan.model.interior, columns, weighting, table);
  if (table.pattern_count == 0) return;
  const std::vector<std::size_t> indices = region.parameters(terms_, plan);
  spread_.parameters.push_back(indices);
  for (std::size_t j = 0; j < indices.size(); ++j)
    spread_.observed.push_back(table.counts.margins[plan.first_parameter() + j]);
  spread_.seconds +=
      1e-6 + 2e-10 * static_cast<double>(table.pattern_count * (indices.size() + plan.model.plan.cells));

  MarginalTable& patterns = blocks_.emplace_back(Block{&plan, {}}).table;
  patterns.pattern_count = table.pattern_count;
  patterns.has_clamps = table.has_clamps;
  patterns.planes = std::move(table.planes);
  patterns.counts.patterns = std::move(table.counts.patterns);
}

RegionMoments ConditionalSum::moments_at(std::span<const double> own) const {
  RegionMoments found{std::vector<double>(blocks_.size()), std::vector<double>(own.size())};
  const auto expect_block = [&](ConditionalMoments& moments, std::size_t b) {
    const std::size_t first = spread_.parameters.start(b);
    moments.assign(blocks_[b].plan->model, blocks_[b].table);
    found.logs[b] =
        moments.expect(blocks_[b].table.counts.patterns.data(), &own[first], &found.expected[first]);
  };
  parallel_for_with(
      blocks_.size(), [] { return ConditionalMoments(); }, expect_block,
      Sharing::by_time(blocks_.size(), spread_.seconds));
  return found;
}

std::vector<double> ConditionalSum::triangle_at(std::size_t region, std::span<const double> own,
                                                ConditionalMoments& moments) const {
  const Block& block = blocks_[region];
  std::vector<double> expected(spread_.parameters[region].size());
  PaddedMatrix part;
  part.reset(expected.size());
  moments.assign(block.plan->model, block.table);
  moments.inform(block.table.counts.patterns.data(), &own[spread_.parameters.start(region)], expected.data(),
                 part[0], part.stride());
  std::vector<double> triangle;
  triangle.reserve(part.size() * (part.size() + 1) / 2);
  for (std::size_t i = 0; i < part.size(); ++i)
    triangle.insert(triangle.end(), part[i] + i, part[i] + part.size());
  return triangle;
}

double ConditionalSum::expect(std::span<const double> parameters, std::vector<double>& expected) const {
  const RegionMoments moments = moments_at(spread_.gather(parameters));
  expected.assign(parameters.size(), 0);
  spread_.add_to(moments.expected, expected);
  return static_cast<double>(std::accumulate(moments.logs.begin(), moments.logs.end(), 0.0L));
}

// On one thread, since regions that share a plan make its tape on first use.
void ConditionalSum::add_covariance(std::span<const double> parameters, double sign,
                                    PaddedMatrix& matrix) const {
  const std::vector<double> own = spread_.gather(parameters);
  ConditionalMoments moments;
  for (std::size_t b = 0; b < blocks_.size(); ++b)
    spread_.add_triangle(b, triangle_at(b, own, moments), sign, matrix);
}

}  // namespace hopfit
