#include "dense/pair_block.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "dense/conditional_kernels.hpp"
#include "dense/prefetch.hpp"
#include "dense/table_penalty.hpp"

namespace hopfit {
namespace {

// Calls combine(out[c][r], from[r][c]), four rows at a time so that the compiler can shuffle vectors.
template <class Real, class Combine>
void transpose_into(const Real* __restrict from, std::size_t rows, std::size_t columns, Real* __restrict out,
                    const Combine& combine) {
  constexpr std::size_t kSide = 16 / sizeof(Real);  // divides every tile's lanes
  for (std::size_t r = 0; r < rows; r += kSide) {
    for (std::size_t c = 0; c < columns; ++c) {
      for (std::size_t i = 0; i < kSide; ++i) combine(out[c * rows + r + i], from[(r + i) * columns + c]);
    }
  }
}

constexpr auto kAssign = [](auto& to, auto from) { to = from; };
constexpr auto kAddTo = [](auto& to, auto from) { to += from; };

// A basis by level, or by component, in rows of `stride`.
template <class Real>
std::vector<Real> basis_matrix(const SiteBasis& site, bool by_level, std::size_t stride) {
  std::vector<Real> matrix(site.levels * stride);
  for (std::size_t k = 0; k < site.components; ++k) {
    for (std::size_t a = 0; a < site.levels; ++a)
      matrix[by_level ? a * stride + k : k * stride + a] = static_cast<Real>(site.loading(a, k));
  }
  return matrix;
}

}  // namespace

// Under independence, a coefficient's curvature is the sum of what its two conditionals and the fields'
// penalty give it. A parameter with a scale of 0 never moves.
template <class Real>
void PairBlock<Real>::start() const {
  constexpr double kLeastCurvature = 0.1;
  std::memset(parameters.memory, 0, bytes(pair_));
  const double weight = design_.total_weight;
  for_each_pair([&](std::size_t low, std::size_t high) {
    if (strength(low, high) == PairwisePenalty::kAbsent) return;
    const double floor = std::max(strength(low, high), kLeastCurvature);
    const SiteBasis& first = low_sites_[low];
    const SiteBasis& second = high_sites_[high];
    for (std::size_t l = 0; l < second.components; ++l) {
      auto* const scales = parameters.scales() + (l * high_.lanes + high) * pair_.columns + low;
      const double as_predictor = weight * second.variances[l];
      const double as_response = weight * second.response_variances[l];
      for (std::size_t k = 0; k < first.components; ++k) {
        const double through_fields = first.centrings[k] * second.means[l] * second.means[l] +
                                      second.centrings[l] * first.means[k] * first.means[k];
        const double curvature = as_predictor * first.response_variances[k] +
                                 as_response * first.variances[k] +
                                 design_.penalty.field_strength * through_fields;
        scales[k * low_.lanes] = static_cast<typename ParameterBlock<Real>::Short>(
            1 / std::sqrt(static_cast<float>(curvature + floor)));
      }
    }
  });
  if (pair_.is_diagonal()) start_fields();
}

template <class Real>
void PairBlock<Real>::start_fields() const {
  for (std::size_t lane = 0; lane < low_.sites; ++lane) {
    const SiteBasis& site = low_sites_[lane];
    for (std::size_t k = 0; k < site.components; ++k) {
      const std::size_t at = pair_.rows * pair_.columns + k * low_.lanes + lane;
      parameters.values()[at] = static_cast<Real>(site.start[k]);
      parameters.scales()[at] = static_cast<typename ParameterBlock<Real>::Short>(
          static_cast<float>(1 / std::sqrt(site.field_curvatures[k])));
    }
  }
}

template <class Real>
void PairBlock<Real>::write_piece(bool for_high, Real* piece) const {
  prefetch(piece, pair_.size());
  if (for_high) return transpose_into(parameters.values(), pair_.rows, pair_.columns, piece, kAssign);
  std::copy_n(parameters.values(), pair_.size(), piece);
  if (pair_.is_diagonal()) transpose_into(parameters.values(), pair_.rows, pair_.columns, piece, kAddTo);
}

template <class Real>
void PairBlock<Real>::add_piece(bool from_high, const Real* piece, Real* gradient) const {
  prefetch(piece, pair_.size());
  if (!from_high) std::transform(piece, piece + pair_.size(), gradient, gradient, std::plus());
  if (from_high || pair_.is_diagonal()) transpose_into(piece, pair_.columns, pair_.rows, gradient, kAddTo);
}

// One high site at a time, with a sum for each column, and then the pull on each.
template <class Real>
double PairBlock<Real>::penalise(Real* gradient) const {
  const std::size_t columns = pair_.columns;
  const Real* const values = parameters.values();
  std::fill(gradient + pair_.rows * columns, gradient + parameters.size, 0);
  prefetch(values, pair_.size());
  std::vector<Real> by_column;
  double total = 0;
  for (std::size_t high = 0; high < high_.lanes; ++high) {
    by_column.assign(columns, 0);
    for (std::size_t row = high; row < pair_.rows; row += high_.lanes) {
      for (std::size_t c = 0; c < columns; ++c)
        by_column[c] += values[row * columns + c] * values[row * columns + c];
    }
    for (std::size_t low = 0; low < low_.sites; ++low) {
      double squares = 0;
      for (std::size_t c = low; c < columns; c += low_.lanes) squares += by_column[c];
      if (squares == 0) continue;  // as for every pair that is not there
      const TablePenalty penalty(strength(low, high), squares, design_.penalty.has_heavy_tails,
                                 low_sites_[low].components * high_sites_[high].components);
      for (std::size_t c = low; c < columns; c += low_.lanes) by_column[c] = static_cast<Real>(penalty.pull);
      total += penalty.value;
    }
    for (std::size_t row = high; row < pair_.rows; row += high_.lanes)
      std::ranges::transform(by_column, std::span(values + row * columns, columns), gradient + row * columns,
                             std::multiplies());
  }
  return total;
}

template <class Real>
void PairBlock<Real>::append_tables(std::vector<Real>& out) const {
  const std::size_t stride = round_up(low_sites_[0].levels, kVectorBytes / sizeof(Real));
  std::vector<std::vector<Real>> by_level, by_component;
  for (const SiteBasis& site : low_sites_) by_level.push_back(basis_matrix<Real>(site, true, stride));
  for (const SiteBasis& site : high_sites_) by_component.push_back(basis_matrix<Real>(site, false, stride));
  std::vector<Real> table(stride * stride), half(table);
  for_each_pair([&](std::size_t low, std::size_t high) {
    const SiteBasis& first = low_sites_[low];
    const SiteBasis& second = high_sites_[high];
    for (std::size_t l = 0; l < second.components; ++l) {
      const Real* const row = parameters.values() + (l * high_.lanes + high) * pair_.columns + low;
      for (std::size_t k = 0; k < first.components; ++k) table[k * stride + l] = row[k * low_.lanes];
    }
    ConditionalKernels<Real>::multiply({table.data(), stride}, {by_component[high].data(), stride},
                                       {first.components, second.components, stride}, {half.data(), stride});
    ConditionalKernels<Real>::multiply({by_level[low].data(), stride}, {half.data(), stride},
                                       {first.levels, first.components, stride}, {table.data(), stride});
    for (std::size_t a = 0; a < first.levels; ++a)
      out.insert(out.end(), &table[a * stride], &table[a * stride] + second.levels);
  });
  for (std::size_t lane = 0; pair_.is_diagonal() && lane < low_.sites; ++lane) {
    const SiteBasis& site = low_sites_[lane];
    const Real* const fields = parameters.values() + pair_.rows * pair_.columns + lane;
    for (std::size_t a = 0; a < site.levels; ++a) {
      double field = 0;
      for (std::size_t k = 0; k < site.components; ++k) field += site.loading(a, k) * fields[k * low_.lanes];
      out.push_back(static_cast<Real>(field));
    }
  }
}

template class PairBlock<float>;
template class PairBlock<double>;

}  // namespace hopfit
