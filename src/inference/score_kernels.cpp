#include "inference/score_kernels.hpp"

#include "model/limits.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inference/score_kernels.cpp"
#include <hwy/foreach_target.h>

#include "inference/log_odds-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace {

using Group = RowGroup<double>;
using Doubles = hn::Vec<Group::Tag>;

// Adds score(all log-odds, those of the row's level in `own`) to `sums`, given the others' levels in
// `planes`.
template <class Score>
HWY_INLINE void add_scores(const FullConditionals& conditionals, VariableId v, BlockPlane* planes,
                           const BlockPlane* own, double* sums, const Score& score) {
  thread_local std::vector<double> storage(2 * kMaxLevels * Group::kRows);
  const Group::Tag tag;
  const Site<double> site{planes, conditionals.inputs[v], conditionals.weights[v].data(),
                          conditionals.levels(v) - 1};
  compute_products(conditionals, v, planes);
  double* const log_odds = storage.data();
  for (std::size_t first = 0; first < kBlockRows; first += Group::kRows) {
    combine_levels<false>(site, first, log_odds);
    for (std::size_t k = 0; k < 4; ++k) {
      const double* rows = log_odds + k * Group::kLanes;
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

// Raising the variables from their baselines one at a time adds each one's log-odds given the earlier ones.
void add_log_weights(const FullConditionals& conditionals, std::span<const BlockPlane> planes, double* sums) {
  std::vector<BlockPlane> raised(planes.size());
  for (VariableId v = 0; v < conditionals.size(); ++v) {
    const std::uint32_t first = conditionals.first_plane[v];
    add_scores(conditionals, v, raised.data(), planes.data() + first, sums,
               [](const double*, Doubles chosen) { return chosen; });
    std::copy_n(planes.begin() + first, conditionals.levels(v) - 1, raised.begin() + first);
  }
}

void add_conditionals(const FullConditionals& conditionals, VariableId v, BlockPlane* planes, bool inverse,
                      double* sums) {
  const std::size_t choices = conditionals.levels(v) - 1;
  add_scores(conditionals, v, planes, planes + conditionals.first_plane[v], sums,
             [&](const double* log_odds, Doubles chosen) {
               if (inverse) return total_odds(log_odds, choices, chosen);
               const Doubles largest = largest_log_odds(log_odds, choices);
               const Doubles log_total = hn::Log(Group::Tag(), total_odds(log_odds, choices, largest));
               return hn::Sub(hn::Sub(chosen, largest), log_total);
             });
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

HWY_EXPORT(add_log_weights);
HWY_EXPORT(add_conditionals);

BlockValues log_weights(const FullConditionals& conditionals, std::span<const BlockPlane> planes) {
  BlockValues sums{};
  HWY_DYNAMIC_DISPATCH(add_log_weights)(conditionals, planes, sums.data());
  return sums;
}

BlockValues conditional_logs(const FullConditionals& conditionals, VariableId v,
                             std::span<BlockPlane> planes) {
  BlockValues logs{};
  HWY_DYNAMIC_DISPATCH(add_conditionals)(conditionals, v, planes.data(), false, logs.data());
  return logs;
}

void add_inverse_conditionals(const FullConditionals& conditionals, VariableId v,
                              std::span<BlockPlane> planes, BlockValues& sums) {
  HWY_DYNAMIC_DISPATCH(add_conditionals)(conditionals, v, planes.data(), true, sums.data());
}

}  // namespace hopfit
#endif
