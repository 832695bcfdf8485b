#include <algorithm>
#include <cmath>
#include <optional>
#include <type_traits>

#include "estimate/cholesky.hpp"

#include "data/vector_width.hpp"
#include "machine/control.hpp"
#include "machine/memory.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "estimate/cholesky_kernels.cpp"
#include <hwy/foreach_target.h>

#include "inference/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace {

constexpr hn::CappedTag<double, kDoubleLanes> kTag;
constexpr std::size_t kRowGroup = 4;   // rows updated together in registers
constexpr std::size_t kRowPanel = 48;  // rows that share each strip of earlier rows while it is in cache
constexpr std::size_t kDepth = 128;    // earlier rows taken at once, so that a strip of them fits there

struct View {
  double* data;
  std::size_t stride;
  /// For part of a lower triangle: the row in which its first column starts.
  std::optional<std::size_t> diagonal{};

  double* operator[](std::size_t row) const { return data + row * stride; }
  View at(std::size_t row, std::size_t column) const { return {(*this)[row] + column, stride}; }
};

struct Range {
  std::size_t first, end;
};

constexpr std::size_t vector_start(std::size_t column) { return column / kDoubleLanes * kDoubleLanes; }

// target[r][j] += sign * (sum over k of left[k][r] * right[k][j]), for some rows and a strip of columns.
template <std::size_t kRows, std::size_t kVectors>
HWY_INLINE void update_tile(View target, View left, View right, std::size_t depth, double sign) {
  using Strip = Tile<kDoubleLanes, kVectors>;
  Strip sums[kRows];
#pragma GCC unroll 8
  for (Strip& sum : sums) sum = Strip::all(0);
  for (std::size_t k = 0; k < depth; ++k) {
    const Strip values = Strip::load(right[k]);
#pragma GCC unroll 8
    for (std::size_t r = 0; r < kRows; ++r) sums[r] = sums[r].plus_product(values, Strip::all(left[k][r]));
  }
#pragma GCC unroll 8
  for (std::size_t r = 0; r < kRows; ++r)
    Strip::load(target[r]).plus_product(sums[r], Strip::all(sign)).store(target[r]);
}

// Calls visit(vectors, column, the ks at which `right` has the strip), where `vectors` is a constant.
template <class Visit>
HWY_INLINE void for_each_strip(View right, Range columns, Range ks, const Visit& visit) {
  const auto take = [&](auto vectors, std::size_t column) HOPFIT_INLINE_LAMBDA {
    const std::size_t first = right.diagonal ? std::max(ks.first, *right.diagonal + column) : ks.first;
    if (first < ks.end) visit(vectors, column, Range{first, ks.end});
  };
  std::size_t column = vector_start(columns.first);
  for (; column + 2 * kDoubleLanes < columns.end; column += 3 * kDoubleLanes)
    take(std::integral_constant<std::size_t, 3>(), column);
  for (; column < columns.end; column += kDoubleLanes) take(std::integral_constant<std::size_t, 1>(), column);
}

// target[i][j] += sign * (sum over k of left[k][i] * right[k][j]), for one group of rows.
void update_group(View target, View left, View right, std::size_t row, Range columns, Range ks, double sign) {
  for_each_strip(right, columns, ks, [&](auto vectors, std::size_t column, Range own) HOPFIT_INLINE_LAMBDA {
    update_tile<kRowGroup, vectors()>(target.at(row, column), left.at(own.first, row),
                                      right.at(own.first, column), own.end - own.first, sign);
  });
}

// The same for a panel. A stretch of `left` is first copied to where its rows share cache lines and pages.
void update_panel(View target, View left, View right, Range rows, Range columns, Range ks, double sign) {
  constexpr std::size_t kRows = kDoubleLanes == 8 ? 8 : 4;  // as the registers allow
  HWY_ALIGN double packed[kRowPanel * kDepth];
  const std::size_t groups = (rows.end - rows.first + kRows - 1) / kRows;
  for (std::size_t first = ks.first; first < ks.end; first += kDepth) {
    const Range stretch{first, std::min(first + kDepth, ks.end)};
    const auto group = [&](std::size_t g) { return View{packed + g * kDepth * kRows, kRows}; };
    for (std::size_t k = first; k < stretch.end; ++k) {
      for (std::size_t g = 0; g < groups; ++g)
        TileOf<kRows>::load(left[k] + rows.first + g * kRows).store(group(g)[k - first]);
    }
    for_each_strip(right, columns, stretch,
                   [&](auto vectors, std::size_t column, Range own) HOPFIT_INLINE_LAMBDA {
                     for (std::size_t g = 0; g < groups; ++g) {
                       update_tile<kRows, vectors()>(target.at(rows.first + g * kRows, column),
                                                     group(g).at(own.first - first, 0),
                                                     right.at(own.first, column), own.end - own.first, sign);
                     }
                   });
  }
}

// Solves U' X = T in place, row by row. finish(i) divides row i by its pivot.
template <class Columns, class Finish>
HWY_INLINE bool substitute(View target, View upper, std::size_t size, const Columns& columns_of,
                           const Finish& finish) {
  for (std::size_t panel = 0; panel < size; panel += kRowPanel) {
    check_cancelled();
    const Range panel_rows{panel, std::min(size, panel + kRowPanel)};
    update_panel(target, upper, target, panel_rows, columns_of(panel_rows), {0, panel}, -1);
    for (std::size_t group = panel; group < panel_rows.end; group += kRowGroup) {
      const Range rows{group, std::min(size, group + kRowGroup)};
      const Range columns = columns_of(rows);
      update_group(target, upper, target, group, columns, {panel, group}, -1);
      for (std::size_t i = group; i < rows.end; ++i) {
        for (std::size_t j = vector_start(columns.first); j < columns.end; j += kDoubleLanes) {
          auto row = hn::LoadU(kTag, target[i] + j);
          for (std::size_t k = group; k < i; ++k) {
            row = hn::NegMulAdd(hn::Set(kTag, upper[k][i]), hn::LoadU(kTag, target[k] + j), row);
          }
          hn::StoreU(row, kTag, target[i] + j);
        }
        if (!finish(i)) return false;
      }
    }
  }
  return true;
}

// Scales a row's columns in `keep`, and zeroes the earlier ones from the vector of `zero_from` on.
HWY_INLINE void scale_row(double* row, Range keep, std::size_t zero_from, double scale) {
  for (std::size_t j = vector_start(zero_from); j < keep.end; j += kDoubleLanes) {
    const auto before = hn::FirstN(kTag, keep.first > j ? keep.first - j : 0);
    hn::StoreU(hn::IfThenZeroElse(before, hn::Mul(hn::LoadU(kTag, row + j), hn::Set(kTag, scale))), kTag,
               row + j);
  }
}

View view(const PaddedMatrix& matrix) { return {matrix[0], matrix.stride()}; }

}  // namespace

bool factor_kernel(const PaddedMatrix& matrix, double floor, double* inverse_diagonal) {
  const View upper = view(matrix);
  const std::size_t size = matrix.size();
  const auto columns_of = [&](Range rows) { return Range{rows.first, size}; };
  return substitute(upper, upper, size, columns_of, [&](std::size_t i) {
    if (!(upper[i][i] > floor)) return false;
    inverse_diagonal[i] = 1 / std::sqrt(upper[i][i]);
    scale_row(upper[i], {i + 1, size}, i, inverse_diagonal[i]);
    return true;
  });
}

void solve_kernel(const PaddedMatrix& matrix, const double* inverse_diagonal, double* x) {
  const View upper = view(matrix);
  const std::size_t size = matrix.size();
  // Within one vector the unknowns are scalars, so that no load waits on a store of another width.
  for (std::size_t first = 0; first < size; first += kDoubleLanes) {
    const std::size_t end = std::min(first + kDoubleLanes, size);
    for (std::size_t i = first; i < end; ++i) {
      double rest = x[i];
      for (std::size_t k = first; k < i; ++k) rest -= upper[k][i] * x[k];
      x[i] = rest * inverse_diagonal[i];
    }
    for (std::size_t j = first + kDoubleLanes; j < size; j += kDoubleLanes) {
      auto rest = hn::LoadU(kTag, x + j);
#pragma GCC unroll 8
      for (std::size_t k = 0; k < kDoubleLanes; ++k)
        rest = hn::NegMulAdd(hn::Set(kTag, x[first + k]), hn::LoadU(kTag, upper[first + k] + j), rest);
      hn::StoreU(rest, kTag, x + j);
    }
  }
  for (std::size_t i = size; i-- > 0;) {
    const std::size_t later = vector_start(i) + kDoubleLanes;
    auto sum = hn::Zero(kTag);
    for (std::size_t j = later; j < size; j += kDoubleLanes)
      sum = hn::MulAdd(hn::LoadU(kTag, upper[i] + j), hn::LoadU(kTag, x + j), sum);
    double rest = later < size ? x[i] - hn::GetLane(hn::SumOfLanes(kTag, sum)) : x[i];
    for (std::size_t j = std::min(later, size); --j > i;) rest -= upper[i][j] * x[j];
    x[i] = rest * inverse_diagonal[i];
  }
}

void inverse_root_kernel(const PaddedMatrix& matrix, const double* inverse_diagonal,
                         const PaddedMatrix& root) {
  const std::size_t first = matrix.size() - root.size();
  for (std::size_t i = 0; i < root.size(); ++i) root[i][i] = 1;
  const auto columns_of = [](Range rows) { return Range{0, rows.end}; };
  substitute({root[0], root.stride(), 0}, {matrix[first] + first, matrix.stride()}, root.size(), columns_of,
             [&](std::size_t i) {
               scale_row(root[i], {0, i + 1}, 0, inverse_diagonal[first + i]);
               return true;
             });
}

void gram_kernel(const PaddedMatrix& matrix, std::size_t first_column, const PaddedMatrix& out) {
  const View columns{matrix[0] + first_column, matrix.stride(), first_column};
  for (std::size_t panel = 0; panel < out.size(); panel += kRowPanel) {
    update_panel(view(out), columns, columns, {panel, std::min(out.size(), panel + kRowPanel)},
                 {panel, out.size()}, {first_column + panel, matrix.size()}, 1);
  }
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

void PaddedMatrix::reset(std::size_t size) {
  size_ = size;
  const std::size_t count = (size + kOctet) * stride();  // the kernels take rows in eights
  ask_for_huge_pages(memory_.reserve(count), count * sizeof(double));
  memory_.filled(count, 0);
}

PaddedMatrix& Cholesky::reset(std::size_t size) {
  upper_.reset(size);
  return upper_;
}

void Cholesky::transfer(ByteWriter& writer) const {
  writer(size());
  writer.raw(upper_[0], size() * upper_.stride() * sizeof(double));
  writer.raw(inverse_diagonal_.data(), size() * sizeof(double));
}

void Cholesky::transfer(ByteReader& reader) {
  std::size_t rows = 0;
  reader(rows);
  reset(rows);
  reader.raw(upper_[0], rows * upper_.stride() * sizeof(double));
  reader.raw(inverse_diagonal_.reserve(rows), rows * sizeof(double));
}

bool Cholesky::factor(double floor) {
  return HOPFIT_KERNEL(factor_kernel)(upper_, floor, inverse_diagonal_.reserve(upper_.size()));
}

void Cholesky::solve(std::span<double> x) {
  double* work = work_.reserve(upper_.stride());
  std::fill(std::ranges::copy(x, work).out, work + upper_.stride(), 0.0);
  HOPFIT_KERNEL(solve_kernel)(upper_, inverse_diagonal_.data(), work);
  std::copy_n(work, x.size(), x.begin());
}

double Cholesky::log_determinant() const {
  double sum = 0;
  for (std::size_t i = 0; i < upper_.size(); ++i) sum -= 2 * std::log(inverse_diagonal_.data()[i]);
  return sum;
}

void Cholesky::inverse_root(std::size_t size, PaddedMatrix& root) const {
  root.reset(size);
  HOPFIT_KERNEL(inverse_root_kernel)(upper_, inverse_diagonal_.data(), root);
}

void gram_diagonal(const PaddedMatrix& root, std::span<double> diagonal) {
  std::ranges::fill(diagonal, 0.0);
  for (std::size_t row = 0; row < root.size(); ++row) {
    const double* const values = root[row];
    for (std::size_t j = 0; j <= row; ++j) diagonal[j] += values[j] * values[j];
  }
}

void add_gram(const PaddedMatrix& matrix, std::size_t first_column, PaddedMatrix& out) {
  HOPFIT_KERNEL(gram_kernel)(matrix, first_column, out);
}

}  // namespace hopfit
#endif
