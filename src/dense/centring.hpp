#pragma once

#include <cstddef>
#include <span>

namespace hopfit {

/// One pair's part in taking centred fields c to plain ones: h_i = c_i - sum_j J_ij f_j, for frequencies f.
template <class Real, class Field>
void uncentre_fields(std::span<const Real> table, std::span<const Field> first_shares,
                     std::span<const Field> second_shares, std::span<Field> first, std::span<Field> second) {
  for (std::size_t a = 0; a < first.size(); ++a) {
    const Real* const row = &table[a * second.size()];
    const Field share = first_shares[a];
    Field sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t b = 0; b < second.size(); ++b) {
      sum += row[b] * second_shares[b];
      second[b] -= row[b] * share;
    }
    first[a] -= sum;
  }
}

}  // namespace hopfit
