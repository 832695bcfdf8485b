#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "data/columns.hpp"

// Vector loops over bit planes. `words` is always a multiple of 8, as plane_words() makes it.
namespace hopfit {

using Planes = std::span<const Word* const>;

/// Calls visit(row) for each row that is set in `plane`, in order.
template <class Visit>
void for_each_row(const Word* plane, std::size_t words, const Visit& visit) {
  for (std::size_t w = 0; w < words; ++w) {
    for (Word rest = plane[w]; rest != 0; rest &= rest - 1) visit(64 * w + std::countr_zero(rest));
  }
}

/// Sets `out` to the rows whose bits in `planes` spell `level`.
void match_level(Planes planes, std::uint32_t level, std::size_t words, Word* out);

/// The number of rows that are set in every plane, or their total weight if `weights` is not null.
double sum_common_rows(Planes planes, std::size_t words, const double* weights);

/// Two planes, which may be the same, and the sum to which their common rows are added.
struct PlanePair {
  const Word *first, *second;
  double* count;
};
/// Counts among the `active` rows, for at most kMaxCountedWords.
void count_pairs(std::span<const PlanePair> pairs, const Word* active, std::size_t words);

inline constexpr std::size_t kMaxCountedPlanes = 12;
inline constexpr std::size_t kMaxCountedWords = 256;
/// Adds to counts[k] the number of `active` rows whose bits spell k. `scratch` holds 64 * kMaxCountedWords.
void count_patterns(Planes planes, const Word* active, std::size_t words, Word* scratch, double* counts);

/// Reads up to 16 planes across: bit b of keys[row] comes from plane b.
void planes_to_keys(Planes planes, std::size_t words, std::uint16_t* keys);
/// The inverse, for one plane.
void keys_to_plane(const std::uint16_t* keys, unsigned bit, std::size_t words, Word* plane);

}  // namespace hopfit
