// Runs a covariance tape on a tile of patterns, and adds the result to the information matrix's sums.
#if defined(HOPFIT_INFORMATION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HOPFIT_INFORMATION_INL
#undef HOPFIT_INFORMATION_INL
#else
#define HOPFIT_INFORMATION_INL
#endif

#include <algorithm>

#include "inference/conditional/conditional_kernels.hpp"
#include "inference/conditional/keyed_sums-inl.hpp"
#include "inference/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {

/// Lane i of the result is the sum of vector i, for kCount equal to the number of lanes.
template <std::size_t kCount, class Tag>
HWY_INLINE hn::Vec<Tag> sum_each(Tag tag, const hn::Vec<Tag>* vectors) {
  if constexpr (kCount == 1) {
    return vectors[0];
  } else {
    const auto low = sum_each<kCount / 2>(tag, vectors);
    const auto high = sum_each<kCount / 2>(tag, vectors + kCount / 2);
    return hn::Add(ConcatEven(tag, high, low), ConcatOdd(tag, high, low));
  }
}

template <class T>
class InformationTile {
 public:
  /// `scratch` holds tape.largest_scatter tiles, and then a stretch for each keyed entry.
  InformationTile(const ConditionalPass& pass, Slots<T> slots, double* scratch)
      : pass_(pass), tape_(*pass.tape), slots_(slots), scratch_(scratch) {}

  void add(std::size_t first_pattern, T counts) const {
    slots_.set(tape_.minus_inverse_count, T::all(0) - counts.inverse_or_zero());
    const Slots<T> slots = slots_;
    const Slots<T> results = slots.from(tape_.line_slot(0));
    for (std::size_t line = 0, lines = tape_.lines.size(); line < lines; ++line) {
      results.set(line, add_products(T::all(0), tape_.lines[line], slots));
    }
    add_dot_products();
    for (const CovarianceTape::Block& block : tape_.blocks) {
      if (block.way == Way::kKeyed) keep_for_keys(block, first_pattern);
      if (block.way != Way::kScatter) continue;
      lay_out_by_pattern(block);
      scatter(block, first_pattern);
    }
    const std::size_t end = first_pattern + T::kWidth;
    if (tape_.keyed_entries == 0 || (end % kStretch != 0 && end < pass_.patterns->count)) return;
    KeyedSums sums(pass_, keyed_covariances(), first_pattern / kStretch * kStretch);
    for (const CovarianceTape::Block& block : tape_.blocks) {
      if (block.way == Way::kKeyed) sums.add(block);
    }
  }

 private:
  using Tag = typename T::Tag;
  using Vector = typename T::Vector;
  using Way = CovarianceTape::Way;
  static constexpr std::size_t kLanes = T::kLanes;
  static constexpr std::size_t kStretch = CovarianceTape::kStretch;

  static HWY_INLINE T add_products(T sum, std::span<const CovarianceTape::Product> products, Slots<T> slots) {
    for (const auto& product : products) sum = sum.plus_product(slots[product.left], slots[product.right]);
    return sum;
  }

  // Calls visit(count * covariance) for each of the block's entries in turn.
  template <class Visit>
  HWY_INLINE void for_each_covariance(const CovarianceTape::Block& block, const Visit& visit) const {
    const Slots<T> slots = slots_;
    const std::span<const Slot> rows = tape_.bands[block.row_band].minus_means;
    const std::span<const Slot> columns = tape_.bands[block.column_band].totals;
    for (std::size_t f = 0, entry = block.first_entry; f < rows.size(); ++f) {
      const T minus_mean = slots[rows[f]];
      for (const Slot total : block.diagonal() ? columns.first(f + 1) : columns) {
        visit(add_products(minus_mean * slots[total], tape_.entries[entry++], slots));
      }
    }
  }

  static HWY_INLINE void add_to(double* sums, Vector vector) {
    hn::StoreU(hn::Add(hn::LoadU(Tag(), sums), vector), Tag(), sums);
  }

  void add_dot_products() const {
    const Slots<T> covariates = slots_.from(pass_.plan->covariates);
    double* sums = pass_.sums;
    Vector waiting[kLanes];  // summed across lanes a square at a time
    std::size_t filled = 0;
    const auto push = [&](Vector vector) HOPFIT_INLINE_LAMBDA {
      waiting[filled++ % kLanes] = vector;
      if (filled < kLanes) return;
      add_to(sums, sum_each<kLanes>(Tag(), waiting));
      sums += kLanes;
      filled = 0;
    };
    for (const CovarianceTape::Block& block : tape_.blocks) {
      if (block.way != Way::kDots || block.entries == 0) continue;
      const std::span<const std::uint32_t> rows = tape_.bands[block.row_band].covariates;
      const std::span<const std::uint32_t> columns = tape_.bands[block.column_band].covariates;
      const bool diagonal = block.diagonal();
      for_each_covariance(block, [&](T covariance) HOPFIT_INLINE_LAMBDA {
        for (std::size_t c = 0; c < rows.size(); ++c) {
          const T masked = c == 0 ? covariance : covariance * covariates[rows[c]];
          push(masked.sum());
          const std::size_t end = diagonal ? c + 1 : columns.size();
          for (std::size_t d = 1; d < end;) {
            if (filled > 0 || d + kLanes > end) {
              push(masked.dot(covariates[columns[d++]]));
              continue;
            }
            Vector square[kLanes];  // a whole one stays in registers
#pragma GCC unroll 8
            for (std::size_t i = 0; i < kLanes; ++i) square[i] = masked.dot(covariates[columns[d + i]]);
            add_to(sums, sum_each<kLanes>(Tag(), square));
            sums += kLanes;
            d += kLanes;
          }
        }
      });
    }
    for (std::size_t gap = (kLanes - filled) % kLanes; gap > 0; --gap) push(hn::Zero(Tag()));
  }

  double* keyed_covariances() const { return scratch_ + tape_.largest_scatter * T::kWidth; }

  void keep_for_keys(const CovarianceTape::Block& block, std::size_t first_pattern) const {
    double* out = keyed_covariances() + block.first_keyed * kStretch + first_pattern % kStretch;
    for_each_covariance(block, [&](T covariance) HOPFIT_INLINE_LAMBDA {
      covariance.store(std::exchange(out, out + kStretch));
    });
  }

  void lay_out_by_pattern(const CovarianceTape::Block& block) const {
    const std::size_t padded = block.padded_entries();
    double* out = scratch_;
    Vector squares[T::kVectors][kLanes];
    std::size_t filled = 0;
    const auto push = [&](T covariance) HOPFIT_INLINE_LAMBDA {
#pragma GCC unroll 8
      for (std::size_t k = 0; k < T::kVectors; ++k) squares[k][filled % kLanes] = covariance[k];
      if (++filled < kLanes) return;
      for (std::size_t k = 0; k < T::kVectors; ++k)
        store_transposed<kLanes>(Tag(), squares[k], out + k * kLanes * padded, padded);
      out += kLanes;
      filled = 0;
    };
    for_each_covariance(block, push);
    for (std::size_t gap = (kLanes - filled) % kLanes; gap > 0; --gap) push(T::all(0));
  }

  void scatter(const CovarianceTape::Block& block, std::size_t first_pattern) const {
    const auto& rows = tape_.bands[block.row_band];
    const auto& columns = tape_.bands[block.column_band];
    const bool diagonal = block.diagonal();
    const std::size_t entries = block.entries;
    const std::size_t padded = block.padded_entries();
    const std::size_t row_stride = (columns.covariates.size() + 1) * padded;
    const std::size_t first_row = rows.first_group + rows.first_scattered_group();
    const std::size_t end_row = rows.first_group + rows.group_ends.size();
    const std::size_t first_column = columns.first_group + columns.first_scattered_group();
    const std::size_t end_column = columns.first_group + columns.group_ends.size();
    const std::size_t groups = pass_.plan->group_count;
    const std::size_t patterns = std::min(T::kWidth, pass_.patterns->count - first_pattern);
    const std::uint16_t* holding = &pass_.patterns->holding[first_pattern * groups];
    double* const sums = pass_.sums + block.first_sum;
    const double* values = scratch_;
    for (std::size_t p = 0; p < patterns; ++p, holding += groups, values += padded) {
      for (std::size_t g = first_row; g < end_row; ++g) {
        double* const row = sums + holding[g] * row_stride;
        for (std::size_t h = first_column; h < (diagonal ? g + 1 : end_column); ++h) {
          double* const target = row + holding[h] * padded;
          for (std::size_t e = 0; e < entries; e += kLanes) add_to(target + e, hn::LoadU(Tag(), values + e));
        }
      }
    }
  }

  const ConditionalPass& pass_;
  const CovarianceTape& tape_;
  Slots<T> slots_;

  double* scratch_;
};

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
