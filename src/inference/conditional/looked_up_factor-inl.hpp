// A factor's parameters as a table by covariate, for variables of many levels.
#if defined(HOPFIT_LOOKED_UP_FACTOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HOPFIT_LOOKED_UP_FACTOR_INL
#undef HOPFIT_LOOKED_UP_FACTOR_INL
#else
#define HOPFIT_LOOKED_UP_FACTOR_INL
#endif

#include <algorithm>

#include "inference/conditional/conditional_kernels.hpp"
#include "inference/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {

/// Only one covariate of a group holds in a pattern. So here the lanes hold features, and each pattern looks
/// its own covariates up, where a tile would mask every one.
template <class T>
class LookedUpFactor {
 public:
  /// `tables` has ConditionalPlan::table_size numbers.
  LookedUpFactor(const ConditionalPass& pass, const ConditionalPlan::Factor& factor, double* tables)
      : factor_(factor),
        holding_(pass.patterns->holding.data() + factor.first_group),
        groups_(pass.plan->group_count),
        table_(tables + factor.first_in_table) {}

  void write_table(const double* parameters, double neutral) const {
    std::fill_n(table_, factor_.table_size(), neutral);
    for_each_entry([&](double& entry, std::size_t parameter) { entry = parameters[parameter]; });
  }
  void read_table(double* by_parameter) const {
    for_each_entry([&](double entry, std::size_t parameter) { by_parameter[parameter] = entry; });
  }

  /// Combines the table's entries into the features' values, which hold the constant's part.
  template <class Combine>
  HWY_INLINE void combine_into(Slots<T> values, std::size_t first, const Combine& combine) const {
    for_each_square(
        values, first, [&](Lanes* square, double* table, const std::uint16_t* holding) HOPFIT_INLINE_LAMBDA {
          for (std::size_t g = 1; g < factor_.group_ends.size(); ++g) {
#pragma GCC unroll 8
            for (std::size_t i = 0; i < kLanes; ++i)
              square[i] = combine(square[i], Lanes::load(table + holding[i * groups_ + g] * kLanes));
          }
          return true;
        });
  }

  /// Adds the features' marginals to the entries of the covariates that hold.
  HWY_INLINE void add_to_table(Slots<T> marginals, std::size_t first) const {
    for_each_square(marginals, first,
                    [&](Lanes* square, double* table, const std::uint16_t* holding) HOPFIT_INLINE_LAMBDA {
#pragma GCC unroll 8
                      for (std::size_t i = 0; i < kLanes; ++i) {
                        for (std::size_t g = 1, end = factor_.group_ends.size(); g < end; ++g)
                          square[i].add_to(table + holding[i * groups_ + g] * kLanes);
                      }
                      return false;
                    });
  }

 private:
  static constexpr std::size_t kLanes = T::kLanes;
  using Lanes = Tile<kLanes, 1>;

  // By vector of features, then covariate. The constant's place and one more stand for "none holds".
  double* vectors_from(std::size_t feature) const {
    return table_ + feature * (factor_.covariates.size() + 1);
  }

  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    for (std::size_t f = 0; f < factor_.features(); ++f) {
      double* const entries = vectors_from(f / kLanes * kLanes) + f % kLanes;
      for (std::size_t c = 1; c < factor_.covariates.size(); ++c)
        visit(entries[c * kLanes], factor_.parameter(f, c));
    }
  }

  // Calls visit(a vector of features for each of some patterns, their table, the first pattern's covariates),
  // and writes the vectors back if it returns true.
  template <class Visit>
  HWY_INLINE void for_each_square(Slots<T> cells, std::size_t first, const Visit& visit) const {
    for (std::size_t feature = 0; feature < factor_.features(); feature += kLanes) {
      const std::size_t used = std::min(kLanes, factor_.features() - feature);
      for (std::size_t p = 0; p < T::kWidth; p += kLanes) {
        const auto place = [&](std::size_t i) HOPFIT_INLINE_LAMBDA {
          return cells.at(factor_.feature_cells[feature + i]) + p;
        };
        HWY_ALIGN double turned[kLanes * kLanes];
        store_transposed(turned, kLanes, [&](std::size_t i) HOPFIT_INLINE_LAMBDA {
          return Lanes::load(place(std::min(i, used - 1)));
        });
        Lanes square[kLanes];
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kLanes; ++i) square[i] = Lanes::load(turned + i * kLanes);
        if (!visit(square, vectors_from(feature), holding_ + (first + p) * groups_)) continue;
        store_transposed(turned, kLanes, [&](std::size_t i) HOPFIT_INLINE_LAMBDA { return square[i]; });
        for (std::size_t i = 0; i < used; ++i) Lanes::load(turned + i * kLanes).store(place(i));
      }
    }
  }

  const ConditionalPlan::Factor& factor_;
  const std::uint16_t* holding_;
  std::size_t groups_;
  double* table_;
};

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
