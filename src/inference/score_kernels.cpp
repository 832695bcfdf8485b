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

// Adds score(all log-odds, those of the row's own level) to `sums`.
template <class Score>
HWY_INLINE void add_scores(const FullConditionals& conditionals, VariableId v, BlockPlane* planes,
                           const double* shifts, double* sums, const Score& score) {
  thread_local std::vector<double> storage(2 * kMaxLevels * Group::kRows);
  const Group::Tag tag;
  const Site<double> site{planes, conditionals.inputs[v], conditionals.weights[v].data(),
                          conditionals.levels(v) - 1};
  compute_products(conditionals, v, planes);
  const BlockPlane* own = planes + conditionals.first_plane[v];
  double* const log_odds = storage.data();
  for (std::size_t first = 0; first < kBlockRows; first += Group::kRows) {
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
      double* const sum = sums + first + k * Group::kLanes;
      hn::StoreU(hn::Add(hn::LoadU(tag, sum), score(rows, chosen)), tag, sum);
    }
  }
}

// The sum over all levels of exp(log-odds - shift), each term kept finite.
HWY_INLINE Doubles total_odds(const double* log_odds, std::size_t choices, Doubles shift) {
  const Group::Tag tag;
  const Doubles ceiling = hn::Set(tag, 690);
  Doubles total = hn::Exp(tag, hn::Min(hn::Neg(shift), ceiling));
  for (std::size_t l = 0; l < choices; ++l) {
    const Doubles shifted = hn::Sub(hn::LoadU(tag, log_odds + l * Group::kRows), shift);
    total = hn::Add(total, hn::Exp(tag, hn::Min(shifted, ceiling)));
  }
  return total;
}

}  // namespace

// Lowering the variables to their baselines one at a time takes away each one's log-odds given the rest.
void add_log_weights(const FullConditionals& conditionals, BlockPlane* planes,
                     std::span<const VariableId> variables, double* sums) {
  thread_local std::vector<BlockPlane> saved;
  saved.clear();
  for (const VariableId v : variables) {
    const std::span own(planes + conditionals.first_plane[v], conditionals.levels(v) - 1);
    if (std::ranges::any_of(own, &BlockPlane::any)) {
      add_scores(conditionals, v, planes, nullptr, sums,
                 [](const double*, Doubles chosen) { return chosen; });
    }
    for (BlockPlane& plane : own) saved.push_back(std::exchange(plane, {}));
  }
  auto next = saved.begin();
  for (const VariableId v : variables) {
    for (std::uint32_t p = conditionals.first_plane[v]; p < conditionals.first_plane[v + 1]; ++p)
      planes[p] = *next++;
  }
}

void add_conditionals(const FullConditionals& conditionals, VariableId v, BlockPlane* planes, bool inverse,
                      const double* shifts, double* sums) {
  const std::size_t choices = conditionals.levels(v) - 1;
  add_scores(conditionals, v, planes, shifts, sums, [&](const double* log_odds, Doubles chosen) {
    if (inverse) return total_odds(log_odds, choices, chosen);
    const Doubles largest = largest_log_odds(log_odds, choices);
    const Doubles log_total = hn::Log(Group::Tag(), total_odds(log_odds, choices, largest));
    return hn::Sub(hn::Sub(chosen, largest), log_total);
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
                        std::span<const VariableId> variables) {
  BlockValues sums{};
  HOPFIT_KERNEL(add_log_weights)(conditionals, planes.data(), variables, sums.data());
  return sums;
}

BlockValues conditional_logs(const FullConditionals& conditionals, VariableId v, std::span<BlockPlane> planes,
                             const double* shifts) {
  BlockValues logs{};
  HOPFIT_KERNEL(add_conditionals)(conditionals, v, planes.data(), false, shifts, logs.data());
  return logs;
}

void add_inverse_conditionals(const FullConditionals& conditionals, VariableId v,
                              std::span<BlockPlane> planes, const double* shifts, BlockValues& sums) {
  HOPFIT_KERNEL(add_conditionals)(conditionals, v, planes.data(), true, shifts, sums.data());
}

}  // namespace hopfit
#endif
