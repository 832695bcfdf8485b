#include "inference/score_kernels.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "model/limits.hpp"

#include "data/vector_width.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inference/score_kernels.cpp"
#include <hwy/foreach_target.h>

#include "inference/log_odds-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace {

using Group = RowGroup<double>;
using Doubles = hn::Vec<Group::Tag>;

// Calls score(first row, all log-odds, those of the rows' own levels) for each vector of rows.
template <class Score>
HWY_INLINE void for_each_vector(const FullConditionals& conditionals, VariableId v, BlockPlane* planes,
                                std::size_t row_count, const double* shifts, const Score& score) {
  thread_local std::vector<double> storage(2 * kMaxLevels * Group::kRows);
  const Group::Tag tag;
  const Site<double> site{planes, conditionals.inputs[v], conditionals.weights[v].data(),
                          conditionals.levels(v) - 1};
  compute_products(conditionals, v, planes);
  const BlockPlane* own = planes + conditionals.first_plane[v];
  double* const log_odds = storage.data();
  for (std::size_t first = 0; first < row_count; first += Group::kRows) {
    combine_levels<false>(site, first, log_odds);
    for (std::size_t k = 0; k < 4; ++k) {
      double* const rows = log_odds + k * Group::kLanes;
      for (std::size_t l = 0; shifts != nullptr && l < site.choices; ++l) {
        const Doubles shift = hn::LoadU(tag, shifts + l * kBlockRows + first + k * Group::kLanes);
        hn::StoreU(hn::Add(hn::LoadU(tag, rows + l * Group::kRows), shift), tag, rows + l * Group::kRows);
      }
      Doubles chosen = hn::Zero(tag);
      for (std::size_t l = 0; l < site.choices; ++l) {
        chosen =
            hn::IfThenElse(Group::mask(own[l], first, k), hn::LoadU(tag, rows + l * Group::kRows), chosen);
      }
      score(first + k * Group::kLanes, rows, chosen);
    }
  }
}

// The sum over all levels of exp(log-odds - largest).
HWY_INLINE Doubles total_odds(const double* log_odds, std::size_t choices, Doubles largest) {
  const Group::Tag tag;
  if (choices == 1) return hn::Add(hn::Set(tag, 1), hn::Exp(tag, hn::Neg(hn::Abs(hn::LoadU(tag, log_odds)))));
  Doubles total = hn::Exp(tag, hn::Neg(largest));
  for (std::size_t l = 0; l < choices; ++l)
    total = hn::Add(total, hn::Exp(tag, hn::Sub(hn::LoadU(tag, log_odds + l * Group::kRows), largest)));
  return total;
}

}  // namespace

// Lowering the variables to their baselines one at a time takes away each one's log-odds given the rest.
void add_log_weights(const FullConditionals& conditionals, BlockPlane* planes,
                     std::span<const VariableId> variables, std::size_t rows, double* sums) {
  thread_local std::vector<BlockPlane> saved;
  saved.clear();
  for (const VariableId v : variables) {
    const std::span own(planes + conditionals.first_plane[v], conditionals.levels(v) - 1);
    if (std::ranges::any_of(own, &BlockPlane::any)) {
      for_each_vector(
          conditionals, v, planes, rows, nullptr, [&](std::size_t row, const double*, Doubles chosen) {
            hn::StoreU(hn::Add(hn::LoadU(Group::Tag(), sums + row), chosen), Group::Tag(), sums + row);
          });
    }
    for (BlockPlane& plane : own) saved.push_back(std::exchange(plane, {}));
  }
  auto next = saved.begin();
  for (const VariableId v : variables) {
    for (std::uint32_t p = conditionals.first_plane[v]; p < conditionals.first_plane[v + 1]; ++p)
      planes[p] = *next++;
  }
}

void conditionals_kernel(const FullConditionals& conditionals, VariableId v, BlockPlane* planes,
                         const double* shifts, BlockConditionals& out) {
  const std::size_t choices = conditionals.levels(v) - 1;
  for_each_vector(conditionals, v, planes, kBlockRows, shifts,
                  [&](std::size_t row, const double* log_odds, Doubles chosen) {
                    const Doubles largest = largest_log_odds(log_odds, choices);
                    hn::StoreU(hn::Sub(chosen, largest), Group::Tag(), &out.logs[row]);
                    hn::StoreU(total_odds(log_odds, choices, largest), Group::Tag(), &out.divisors[row]);
                  });
}

double exponentiate_all(double* values, std::size_t size, double shift) {
  const Group::Tag tag;
  Doubles total = hn::Zero(tag);
  const std::size_t whole = size - size % Group::kLanes;
  for (std::size_t i = 0; i < whole; i += Group::kLanes) {
    const Doubles result = hn::Exp(tag, hn::Sub(hn::LoadU(tag, values + i), hn::Set(tag, shift)));
    hn::StoreU(result, tag, values + i);
    total = hn::Add(total, result);
  }
  double sum = hn::GetLane(hn::SumOfLanes(tag, total));
  for (std::size_t i = whole; i < size; ++i)
    sum += values[i] = values[i] == shift ? 1 : std::exp(values[i] - shift);
  return sum;
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

double exponentiate(std::span<double> values, double shift) {
  return HOPFIT_KERNEL(exponentiate_all)(values.data(), values.size(), shift);
}

BlockValues log_weights(const FullConditionals& conditionals, std::span<BlockPlane> planes) {
  std::vector<VariableId> all(conditionals.size());
  std::iota(all.begin(), all.end(), 0);
  return log_weights(conditionals, planes, all);
}

BlockValues log_weights(const FullConditionals& conditionals, std::span<BlockPlane> planes,
                        std::span<const VariableId> variables, std::size_t rows) {
  BlockValues sums{};
  HOPFIT_KERNEL(add_log_weights)(conditionals, planes.data(), variables, rows, sums.data());
  return sums;
}

void find_conditionals(const FullConditionals& conditionals, VariableId v, std::span<BlockPlane> planes,
                       const double* shifts, BlockConditionals& out) {
  HOPFIT_KERNEL(conditionals_kernel)(conditionals, v, planes.data(), shifts, out);
}

}  // namespace hopfit
#endif
