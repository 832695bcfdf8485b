#include "inference/star/moments.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace hopfit {

void StarMoments::assign(const StarPlan& plan, const StarTable& table) {
  work_.plan = &plan;
  work_.table = &table;
  work_.arms.resize(plan.arms.size());
  const auto for_each_table = [&](const auto& visit) {
    for (std::size_t a = 0; a < plan.arms.size(); ++a) {
      StarWork::Arm& arm = work_.arms[a];
      const std::size_t line = table.arms[a].line;
      visit(arm.known, line * plan.centre_levels);
      visit(arm.counts, line);
      visit(arm.features, line * plan.arms[a].feature_ends.size());
      visit(arm.states, line * plan.arms[a].features.size());
      visit(arm.ratios, line * std::bit_ceil(plan.centre_levels - 1));
      visit(arm.masses, line * plan.centre_levels);
      visit(arm.means, line * plan.arms[a].octets() * kOctet);
      visit(arm.changes, line * (plan.centre_levels - 1) * plan.arms[a].octets() * kOctet);
    }
  };
  std::size_t total = 0;
  for_each_table([&](double*, std::size_t size) { total += size; });
  double* next = work_.arm_memory.reserve(total);
  for_each_table([&](double*& start, std::size_t size) { start = std::exchange(next, next + size); });
}

void StarMoments::weigh(const double* counts) {
  const StarTable& table = *work_.table;
  double* const row_counts = work_.counts.filled(table.rows + kOctet, 0);
  work_.inverse_counts.reserve(table.rows + kOctet);
  if (!table.has_clamps) std::copy_n(counts, table.rows, row_counts);
  std::ranges::transform(table.row_patterns, row_counts,
                         [&](std::size_t pattern) { return counts[pattern]; });

  for (std::size_t a = 0; a < work_.plan->arms.size(); ++a) {
    const StarTable::Arm& arm = table.arms[a];
    double* const known = work_.arms[a].known;
    std::fill_n(known, work_.plan->centre_levels * arm.line, 0.0);
    for (std::size_t i = 0; i < table.clamped.size(); ++i)
      known[table.clamped[i].second * arm.line + arm.clamped_local[i]] += counts[table.clamped[i].first];
  }
  weigh_star(work_);
}

// At most one parameter of each term counts in any state.
bool StarMoments::can_take(const double* parameters) const {
  constexpr double kLargestLogarithm = 300;
  double bound = 0;
  std::size_t j = 0;
  for (const std::size_t end : work_.plan->term_ends) {
    double largest = std::abs(parameters[j]);
    while (++j < end) largest = std::max(largest, std::abs(parameters[j]));
    bound += largest;
  }
  return bound < kLargestLogarithm;
}

double StarMoments::expect(const double* parameters, double* expected) {
  return run_star(work_, parameters, expected, false);
}

double StarMoments::inform(const double* parameters, double* expected, double* matrix, std::size_t stride) {
  const double log_z = run_star(work_, parameters, expected, true);
  const std::span<const StarPlan::Arm> arms = work_.plan->arms;
  for (std::size_t i = 0; i < arms.size(); ++i) {
    for (std::size_t a = 0; a < arms[i].parameters.size(); ++a) {
      const double* const sums = work_.sums.data() + (arms[i].first_column + a) * work_.plan->columns;
      const std::size_t row = arms[i].parameters[a].index;
      for (std::size_t j = i, from = a; j < arms.size(); ++j, from = 0) {
        for (std::size_t b = from; b < arms[j].parameters.size(); ++b) {
          const std::size_t column = arms[j].parameters[b].index;
          matrix[std::min(row, column) * stride + std::max(row, column)] = sums[arms[j].first_column + b];
        }
      }
    }
  }
  return log_z;
}

}  // namespace hopfit
