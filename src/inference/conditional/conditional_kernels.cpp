#include "inference/conditional/conditional_kernels.hpp"

#include <algorithm>
#include <cmath>

#include "data/vector_width.hpp"
#include "machine/control.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inference/conditional/conditional_kernels.cpp"
#include <hwy/foreach_target.h>

#include "inference/conditional/information-inl.hpp"
#include "inference/conditional/junction_tree-inl.hpp"
#include "inference/conditional/looked_up_factor-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace {

// A factor whose logarithms stay within this is a plain product of exponentiated parameters.
// The others are summed as logarithms, and divided by their largest cell.
constexpr double kPlainProductBound = 20;
constexpr std::size_t kPatternsBetweenPolls = 1024;

// A tile's covariates. With mask registers their bits are used as they are, which spares the cache.
// Otherwise, and for the information matrix, they are first spread into slots as 0 and 1.
template <class T>
struct Covariates {
  static constexpr bool kUsesBits = T::kLanes == 8;
  Slots<T> numbers;
  const Word* planes;
  std::size_t words, first;

  HWY_INLINE void spread(std::size_t count) const {
    for (std::size_t c = 0; c < count; ++c)
      numbers.set(c, T::choose(planes + c * words, first, T::all(1), T::all(0)));
  }
  HWY_INLINE T choose(std::size_t c, T set, T clear) const {
    if constexpr (kUsesBits) return T::choose(planes + c * words, first, set, clear);
    return T::of([&](std::size_t k) {
      return hn::IfThenElse(hn::Gt(numbers[c][k], hn::Zero(typename T::Tag())), set[k], clear[k]);
    });
  }
  // Adds the values of the patterns in which covariate c holds into the lanes of `sum`.
  HWY_INLINE auto add_holding(std::size_t c, T values, typename T::Vector sum) const {
    if constexpr (!kUsesBits) return hn::Add(sum, values.dot(numbers[c]));
#pragma GCC unroll 8
    for (std::size_t k = 0; k < T::kVectors; ++k) {
      sum = hn::IfThenElse(T::mask(planes + c * words, first, k), hn::Add(sum, values[k]), sum);
    }
    return sum;
  }
};

template <class T>
class PassOverTiles {
 public:
  explicit PassOverTiles(const ConditionalPass& pass)
      : pass_(pass), plan_(*pass.plan), patterns_(*pass.patterns), words_(plane_words(patterns_.count)) {
    const std::size_t slots = pass.tape != nullptr ? pass.tape->slot_count() : plan_.slot_count();
    const std::size_t scratch =
        pass.tape != nullptr
            ? pass.tape->largest_scatter + pass.tape->keyed_entries * CovarianceTape::kStretch / T::kWidth
            : 0;
    const std::size_t padded = whole_octets(plan_.parameter_count);
    const std::size_t for_tree = TreePasses<T>::memory_for(plan_);
    tree_memory_ = pass.memory->reserve(for_tree + 2 * plan_.table_size + (slots + scratch) * T::kWidth +
                                        padded * (T::kLanes + 1) + plan_.factors.size());
    tables_ = tree_memory_ + for_tree;
    table_totals_ = tables_ + plan_.table_size;
    std::fill_n(table_totals_, plan_.table_size, 0.0);
    slots_.data = table_totals_ + plan_.table_size;
    scratch_ = slots_.at(slots);
    totals_ = slots_.at(slots + scratch);
    exponentials_ = totals_ + padded * T::kLanes;
    bounds_ = exponentials_ + padded;
    std::fill(totals_, bounds_, 0.0);
  }

  double run() {
    prepare_parameters();
    slots_.set(plan_.one(), T::all(1));
    rule_out_impossible_cells();
    const T constant_scale = set_factors(false, 0);
    const TreePasses<T> tree(plan_, slots_, tree_memory_);
    auto total = hn::Zero(Tag());
    for (std::size_t first = 0; first < patterns_.count; first += T::kWidth) {
      if (first % kPatternsBetweenPolls == 0) check_cancelled();
      const T counts = T::load(pass_.counts + first);
      if (!Covariates<T>::kUsesBits || pass_.tape != nullptr)
        covariates_at(first).spread(plan_.first_parameter);
      const T scale = constant_scale + set_factors(true, first);
      const T log_z = scale + tree.collect();
      tree.distribute(counts, by_pattern());
      // A pattern that never occurs, such as padding, may be impossible.
      const T possible = T::of(
          [&](std::size_t k) { return hn::IfThenElseZero(hn::Gt(counts[k], hn::Zero(Tag())), log_z[k]); });
      total = hn::Add(total, counts.dot(possible));
      if (pass_.expected != nullptr) add_expected(first);
      if (pass_.means != nullptr) write_means(first);
      if constexpr (T::kLanes == kDoubleLanes) {
        if (pass_.tape != nullptr) InformationTile<T>(pass_, slots_, scratch_).add(first, counts);
      }
    }
    if (pass_.expected != nullptr) write_expected(tree);
    return hn::GetLane(hn::SumOfLanes(Tag(), total));
  }

 private:
  using Tag = typename T::Tag;
  using Factor = ConditionalPlan::Factor;

  // Whether each pattern's marginals are needed of the fixed factors too.
  bool by_pattern() const {
    return pass_.tape != nullptr || pass_.means != nullptr || patterns_.count <= T::kLanes * 2;
  }

  void write_expected(const TreePasses<T>& tree) const {
    for (std::size_t j = 0; j < plan_.parameter_count; ++j)
      pass_.expected[j] = Tile<T::kLanes, 1>::load(totals_ + j * T::kLanes).total();
    for (const Factor& factor : plan_.factors) {
      if (looks_up(factor)) LookedUpFactor<T>(pass_, factor, table_totals_).read_table(pass_.expected);
    }
    if (by_pattern()) return;
    tree.total_fixed_marginals();
    for (std::size_t i = 0; i < plan_.factors.size(); ++i) {
      const Factor& factor = plan_.factors[i];
      for (std::size_t f = 0; factor.is_fixed() && f < factor.features(); ++f)
        pass_.expected[factor.parameters[f]] =
            *slots_.at(plan_.tree.factors[i].marginals + factor.feature_cells[f]);
    }
  }

  void rule_out_impossible_cells() const {
    for (std::size_t i = 0; i < plan_.impossible.size(); ++i) {
      const JunctionTree::Factor& factor = plan_.tree.factors[plan_.factors.size() + i];
      for (std::size_t cell = 0; cell < factor.cells; ++cell) slots_.set(factor.values + cell, T::all(1));
      for (const std::size_t cell : plan_.impossible[i]) slots_.set(factor.values + cell, T::all(0));
    }
  }

  void prepare_parameters() {
    using Wide = Tile<kDoubleLanes, 1>;
    std::copy_n(pass_.parameters, plan_.parameter_count, exponentials_);
    for (double* at = exponentials_; at < bounds_; at += Wide::kWidth) Wide::load(at).exp().store(at);
    for (std::size_t i = 0; i < plan_.factors.size(); ++i) {
      const Factor& factor = plan_.factors[i];
      const bool plain = (bounds_[i] = logarithm_bound(factor)) <= kPlainProductBound;
      if (looks_up(factor))
        LookedUpFactor<T>(pass_, factor, tables_)
            .write_table(plain ? exponentials_ : pass_.parameters, plain ? 1 : 0);
    }
  }

  double logarithm_bound(const Factor& factor) const {
    double bound = 0;
    for (std::size_t f = 0; f < factor.features(); ++f) {
      double sum = 0;
      std::size_t c = 0;
      for (const std::size_t end : factor.group_ends) {
        double largest = 0;
        for (; c < end; ++c) largest = std::max(largest, std::abs(pass_.parameters[factor.parameter(f, c)]));
        sum += largest;
      }
      bound = std::max(bound, sum);
    }
    return bound;
  }

  HWY_INLINE Covariates<T> covariates_at(std::size_t first) const {
    return {slots_.from(plan_.covariates), patterns_.covariates.data(), words_, first};
  }

  bool looks_up(const Factor& factor) const { return factor.is_looked_up && !patterns_.holding.empty(); }
  std::span<const std::uint32_t> masked_covariates(const Factor& factor) const {
    return std::span(factor.covariates).subspan(1, looks_up(factor) ? 0 : std::dynamic_extent);
  }

  bool clamped(const Factor& factor) const {
    return !patterns_.allowed.empty() && factor.first_level != ConditionalPlan::kNoLevels;
  }

  // Sets the factors that vary with the pattern, or those that do not. Returns the log of their scale.
  T set_factors(bool varying, std::size_t first) const {
    T scale = T::all(0);
    for (std::size_t i = 0; i < plan_.factors.size(); ++i) {
      const Factor& factor = plan_.factors[i];
      if (varying != (factor.covariates.size() > 1 || clamped(factor))) continue;
      const Slots<T> values = slots_.from(plan_.tree.factors[i].values);
      const std::size_t cells = plan_.tree.factors[i].cells;
      if (bounds_[i] <= kPlainProductBound) {
        fill(factor, values, first, 1, exponentials_,
             [](auto a, auto b) HOPFIT_INLINE_LAMBDA { return a * b; });
        clamp(factor, values, first, 0);
        continue;
      }
      fill(factor, values, first, 0, pass_.parameters,
           [](auto a, auto b) HOPFIT_INLINE_LAMBDA { return a + b; });
      clamp(factor, values, first, -1e6);
      T largest = values[0];
      for (std::size_t cell = 1; cell < cells; ++cell) largest = largest.max(values[cell]);
      for (std::size_t cell = 0; cell < cells; ++cell) values.set(cell, (values[cell] - largest).exp());
      scale = scale + largest;
    }
    return scale;
  }

  template <class Combine>
  HWY_INLINE void fill(const Factor& factor, Slots<T> values, std::size_t first, double neutral,
                       const double* parameters, const Combine& combine) const {
    const Covariates<T> covariates = covariates_at(first);
    const std::span<const std::uint32_t> masked = masked_covariates(factor);
    for (std::size_t f = 0, cell = 0; f < factor.features(); ++f) {
      for (; cell < factor.feature_cells[f]; ++cell) values.set(cell, T::all(neutral));
      const std::uint32_t* parameter = &factor.parameters[f * factor.covariates.size()];
      T value = T::all(parameters[*parameter++]);
      for (const std::uint32_t c : masked)
        value = covariates.choose(c, combine(value, T::all(parameters[*parameter++])), value);
      values.set(cell++, value);
    }
    if (looks_up(factor)) LookedUpFactor<T>(pass_, factor, tables_).combine_into(values, first, combine);
  }

  HWY_INLINE void clamp(const Factor& factor, Slots<T> values, std::size_t first, double impossible) const {
    for (std::size_t level = 0; clamped(factor) && level <= factor.features(); ++level) {
      const Word* allowed = &patterns_.allowed[(factor.first_level + level) * words_];
      values.set(level, T::choose(allowed, first, values[level], T::all(impossible)));
    }
  }

  HWY_NOINLINE void add_expected(std::size_t first) const {
    const Covariates<T> covariates = covariates_at(first);
    double* const totals = totals_;
    for (std::size_t i = 0; i < plan_.factors.size(); ++i) {
      const Factor& factor = plan_.factors[i];
      if (factor.is_fixed() && !by_pattern()) continue;
      const Slots<T> marginals = slots_.from(plan_.tree.factors[i].marginals);
      if (looks_up(factor)) LookedUpFactor<T>(pass_, factor, table_totals_).add_to_table(marginals, first);
      const std::span<const std::uint32_t> masked = masked_covariates(factor);
      for (std::size_t f = 0; f < factor.features(); ++f) {
        const std::uint32_t* parameter = &factor.parameters[f * factor.covariates.size()];
        const T marginal = marginals[factor.feature_cells[f]];
        double* total = totals + *parameter++ * T::kLanes;
        hn::StoreU(hn::Add(marginal.sum(), hn::LoadU(Tag(), total)), Tag(), total);
        for (const std::uint32_t c : masked) {
          total = totals + *parameter++ * T::kLanes;
          hn::StoreU(covariates.add_holding(c, marginal, hn::LoadU(Tag(), total)), Tag(), total);
        }
      }
    }
  }

  void write_means(std::size_t first) const {
    double* out = pass_.means + first * plan_.feature_count;
    for (std::size_t p = 0; p < std::min(T::kWidth, patterns_.count - first); ++p) {
      for (std::size_t i = 0; i < plan_.factors.size(); ++i) {
        for (const std::uint32_t cell : plan_.factors[i].feature_cells) {
          *out++ = slots_.at(plan_.tree.factors[i].marginals + cell)[p];
        }
      }
    }
  }

  const ConditionalPass& pass_;
  const ConditionalPlan& plan_;
  const PatternPlanes& patterns_;
  std::size_t words_;
  Slots<T> slots_{};
  double *tree_memory_, *tables_, *table_totals_, *scratch_, *totals_, *exponentials_, *bounds_;
};

}  // namespace

double run_pass_kernel(const ConditionalPass& pass) {
  constexpr std::size_t kMaxSlotsInWideTiles = 1 << 14;
  constexpr std::size_t kWideVectors = kDoubleLanes == 8 ? 8 : 4;  // a quarter of the registers
  const std::size_t patterns = pass.patterns->count;
  if (patterns == 1 && pass.tape == nullptr) return PassOverTiles<OnePattern>(pass).run();
  if (patterns <= kDoubleLanes || pass.plan->slot_count() > kMaxSlotsInWideTiles)
    return PassOverTiles<Tile<kDoubleLanes, 1>>(pass).run();
  if (patterns <= kWideVectors / 2 * kDoubleLanes) return PassOverTiles<Tile<kDoubleLanes, 2>>(pass).run();
  return PassOverTiles<Tile<kDoubleLanes, kWideVectors>>(pass).run();
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

double run_pass(const ConditionalPass& pass) { return HOPFIT_KERNEL(run_pass_kernel)(pass); }

}  // namespace hopfit
#endif
