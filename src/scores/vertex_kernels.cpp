#include "scores/vertex_kernels.hpp"

#include "data/vector_width.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scores/vertex_kernels.cpp"
#include <hwy/foreach_target.h>

#include "inference/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace {

using Lanes = Tile<kDoubleLanes, 1>;

// Calls visit(a tile of zeros, its first row) for tiles that cover the rows, the widest first.
template <class Visit>
HWY_INLINE void for_each_tile(std::size_t rows, const Visit& visit) {
  using Wide = Tile<kDoubleLanes, 4>;
  std::size_t row = 0;
  for (; row + Wide::kWidth <= rows; row += Wide::kWidth) visit(Wide::all(0), row);
  for (; row < rows; ++row) visit(OnePattern::all(0), row);
}

// kA columns of a by kB of b, whose sums stay in registers.
template <std::size_t kA, std::size_t kB>
HWY_INLINE void add_some_products(const double* a, const double* b, std::size_t rows, double* out,
                                  std::size_t stride) {
  Lanes sums[kA * kB];
  for (Lanes& sum : sums) sum = Lanes::all(0);
  std::size_t row = 0;
  for (; row + Lanes::kWidth <= rows; row += Lanes::kWidth) {
#pragma GCC unroll 16
    for (std::size_t k = 0; k < kA * kB; ++k)
      sums[k] =
          sums[k].plus_product(Lanes::load(a + k % kA * rows + row), Lanes::load(b + k / kA * rows + row));
  }
#pragma GCC unroll 16
  for (std::size_t k = 0; k < kA * kB; ++k) {
    double sum = sums[k].total();
    for (std::size_t rest = row; rest < rows; ++rest)
      sum += a[k % kA * rows + rest] * b[k / kA * rows + rest];
    out[k / kA * stride + k % kA] += sum;
  }
}

template <std::size_t kB>
HWY_INLINE void add_products_with(ColumnBlock a, const double* b, double* out, std::size_t stride) {
  std::size_t i = 0;
  for (; i + 4 <= a.count; i += 4) add_some_products<4, kB>(a.data + i * a.rows, b, a.rows, out + i, stride);
  for (; i < a.count; ++i) add_some_products<1, kB>(a.data + i * a.rows, b, a.rows, out + i, stride);
}

}  // namespace

void cross_products_kernel(ColumnBlock a, ColumnBlock b, double* out, std::size_t stride) {
  std::size_t j = 0;
  for (; j + 3 <= b.count; j += 3) add_products_with<3>(a, b.data + j * b.rows, out + j * stride, stride);
  for (; j < b.count; ++j) add_products_with<1>(a, b.data + j * b.rows, out + j * stride, stride);
}

void combine_kernel(ColumnBlock block, const double* coefficients, double* out) {
  for_each_tile(block.rows, [&]<class T>(T sum, std::size_t row) HOPFIT_INLINE_LAMBDA {
    for (std::size_t j = 0; j < block.count; ++j)
      sum = sum.plus_product(T::all(coefficients[j]), T::load(block.data + j * block.rows + row));
    sum.store(out + row);
  });
}

void normalise_kernel(ColumnBlock logits, double* probabilities, double* highest, double* log_sums) {
  for_each_tile(logits.rows, [&]<class T>(T sum, std::size_t row) HOPFIT_INLINE_LAMBDA {
    const std::size_t end = logits.count * logits.rows;
    T top = T::load(logits.data + row);
    for (std::size_t at = row; at < end; at += logits.rows) top = top.max(T::load(logits.data + at));
    for (std::size_t at = row; at < end; at += logits.rows) {
      const T weight = (T::load(logits.data + at) - top).exp();
      weight.store(probabilities + at);
      sum = sum + weight;
    }
    const T inverse = sum.inverse_or_zero();
    for (std::size_t at = row; at < end; at += logits.rows)
      (T::load(probabilities + at) * inverse).store(probabilities + at);
    top.store(highest + row);
    sum.log().store(log_sums + row);
  });
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

void combine_columns(ColumnBlock block, const double* coefficients, double* out) {
  HOPFIT_KERNEL(combine_kernel)(block, coefficients, out);
}

void add_cross_products(ColumnBlock a, ColumnBlock b, double* out, std::size_t stride) {
  HOPFIT_KERNEL(cross_products_kernel)(a, b, out, stride);
}

void normalise_logits(ColumnBlock logits, double* probabilities, double* highest, double* log_sums) {
  HOPFIT_KERNEL(normalise_kernel)(logits, probabilities, highest, log_sums);
}

}  // namespace hopfit
#endif
