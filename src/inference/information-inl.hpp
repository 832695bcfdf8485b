// Runs a covariance tape on a tile of patterns, and adds the result to the information matrix's sums.
#if defined(HOPFIT_INFORMATION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HOPFIT_INFORMATION_INL
#undef HOPFIT_INFORMATION_INL
#else
#define HOPFIT_INFORMATION_INL
#endif

#include <algorithm>

#include "inference/conditional_kernels.hpp"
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

/// Transposes a square of vectors by unzipping it log2(lanes) times.
template <std::size_t kLanes, std::size_t kRounds = kLanes, class Tag>
HWY_INLINE void transpose(Tag tag, hn::Vec<Tag>* rows) {
  if constexpr (kRounds > 1) {
    hn::Vec<Tag> next[kLanes];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kLanes / 2; ++i) {
      next[i] = ConcatEven(tag, rows[2 * i + 1], rows[2 * i]);
      next[i + kLanes / 2] = ConcatOdd(tag, rows[2 * i + 1], rows[2 * i]);
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kLanes; ++i) rows[i] = next[i];
    transpose<kLanes, kRounds / 2>(tag, rows);
  }
}

template <class T>
class InformationTile {
 public:
  /// `scratch` holds tape.largest_scatter tiles.
  InformationTile(const ConditionalPass& pass, Slots<T> slots, double* scratch)
      : pass_(pass), plan_(*pass.plan), tape_(*pass.tape), slots_(slots), scratch_(scratch) {}

  void add(std::size_t first_pattern, T counts) const {
    slots_.set(tape_.minus_inverse_count, T::all(0) - counts.inverse_or_zero());
    const Slots<T> results = slots_.from(tape_.line_slot(0));
    for (std::size_t line = 0; line < tape_.lines.size(); ++line)
      results.set(line, evaluate(tape_.lines[line]));
    add_dot_products();
    for (const CovarianceTape::Block& block : tape_.blocks) {
      if (!block.scatter) continue;
      lay_out_by_pattern(block);
      scatter(block, first_pattern);
    }
  }

 private:
  using Tag = typename T::Tag;
  using Vector = typename T::Vector;
  static constexpr std::size_t kLanes = T::kLanes;

  HWY_INLINE T evaluate(std::span<const CovarianceTape::Product> products) const {
    T sum = slots_[products[0].left] * slots_[products[0].right];
    for (const auto& product : products.subspan(1))
      sum = sum.plus_product(slots_[product.left], slots_[product.right]);
    return sum;
  }

  static HWY_INLINE void add_to(double* sums, Vector vector) {
    hn::StoreU(hn::Add(hn::LoadU(Tag(), sums), vector), Tag(), sums);
  }

  void add_dot_products() const {
    const Slots<T> covariates = slots_.from(plan_.covariates);
    double* sums = pass_.sums;
    Vector waiting[kLanes];  // summed across lanes a square at a time
    std::size_t filled = 0;
    for (const CovarianceTape::Block& block : tape_.blocks) {
      if (block.scatter) continue;
      const std::span<const std::uint32_t> rows = plan_.factors[block.row_factor].covariates;
      const std::span<const std::uint32_t> columns = plan_.factors[block.column_factor].covariates;
      const bool diagonal = block.diagonal();
      for (std::size_t entry = block.first_entry; entry < block.first_entry + block.entries; ++entry) {
        const T covariance = evaluate(tape_.entries[entry]);
        for (std::size_t c = 0; c < rows.size(); ++c) {
          const T masked = c == 0 ? covariance : covariance * covariates[rows[c]];
          for (const std::uint32_t column : diagonal ? columns.first(c + 1) : columns) {
            waiting[filled++] = masked.dot(covariates[column], hn::Zero(Tag()));
            if (filled < kLanes) continue;
            add_to(sums, sum_each<kLanes>(Tag(), waiting));
            sums += kLanes;
            filled = 0;
          }
        }
      }
    }
    if (filled == 0) return;
    for (; filled < kLanes; ++filled) waiting[filled] = hn::Zero(Tag());
    add_to(sums, sum_each<kLanes>(Tag(), waiting));
  }

  void lay_out_by_pattern(const CovarianceTape::Block& block) const {
    const std::size_t padded = block.padded_entries();
    for (std::size_t first = 0; first < block.entries; first += kLanes) {
      Vector squares[T::kVectors][kLanes];
      for (std::size_t i = 0; i < kLanes; ++i) {
        const T entry =
            first + i < block.entries ? evaluate(tape_.entries[block.first_entry + first + i]) : T::all(0);
        for (std::size_t k = 0; k < T::kVectors; ++k) squares[k][i] = entry[k];
      }
      for (std::size_t k = 0; k < T::kVectors; ++k) {
        transpose<kLanes>(Tag(), squares[k]);
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kLanes; ++i)
          hn::StoreU(squares[k][i], Tag(), scratch_ + (k * kLanes + i) * padded + first);
      }
    }
  }

  void scatter(const CovarianceTape::Block& block, std::size_t first_pattern) const {
    const auto& rows = plan_.factors[block.row_factor];
    const auto& columns = plan_.factors[block.column_factor];
    const std::size_t entries = block.entries;
    const std::size_t padded = block.padded_entries();
    const std::size_t row_stride = (columns.covariates.size() + 1) * padded;
    const std::size_t row_groups = rows.group_ends.size();
    const std::size_t column_groups = block.diagonal() ? 0 : columns.group_ends.size();
    const std::size_t patterns = std::min(T::kWidth, pass_.patterns->count - first_pattern);
    double* const sums = pass_.sums + block.first_sum;
    for (std::size_t p = 0; p < patterns; ++p) {
      const std::uint16_t* holding = &pass_.patterns->holding[(first_pattern + p) * plan_.group_count];
      const std::uint16_t* const row_holding = holding + rows.first_group;
      const std::uint16_t* const column_holding = holding + columns.first_group;
      const double* const values = scratch_ + p * padded;
      for (std::size_t g = 0; g < row_groups; ++g) {
        double* const row = sums + row_holding[g] * row_stride;
        for (std::size_t h = 0; h < (column_groups == 0 ? g + 1 : column_groups); ++h) {
          double* const target = row + column_holding[h] * padded;
          for (std::size_t e = 0; e < entries; e += kLanes) add_to(target + e, hn::LoadU(Tag(), values + e));
        }
      }
    }
  }

  const ConditionalPass& pass_;
  const ConditionalPlan& plan_;
  const CovarianceTape& tape_;
  Slots<T> slots_;
  double* scratch_;
};

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
