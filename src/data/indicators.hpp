#pragma once

#include <array>
#include <vector>

#include "data/bit_kernels.hpp"
#include "data/columns.hpp"
#include "model/limits.hpp"
#include "model/term_set.hpp"

namespace hopfit {

/// Sets `out` to the rows at `level`, from word `first` on. A missing value counts as the baseline.
void match_level(const Column& column, std::uint32_t level, std::size_t first, std::size_t words, Word* out);

/// A plane for each non-baseline level of some columns, over a stretch of rows. Reusable.
class Indicators {
 public:
  void assign(std::span<const Column> columns, std::size_t first, std::size_t words);
  /// One column's planes, from level 1 on.
  Planes of(std::size_t column) const {
    return {planes_.data() + starts_[column], planes_.data() + starts_[column + 1]};
  }

  /// Calls visit(parameter, planes) for each of the term's parameters: its feature is 1 in the rows that
  /// are set in all of `planes`. `within` is one of them, if not null.
  template <class Visit>
  void for_each_parameter(const TermSet& terms, TermId term, const Word* within, const Visit& visit) const {
    const auto variables = terms[term];
    const std::size_t size = variables.size();
    std::array<const Word*, kMaxTermSize + 1> planes;  // NOLINT(*-member-init): filled below
    std::array<std::size_t, kMaxTermSize> at;          // NOLINT(*-member-init)
    for (std::size_t i = 0; i < size; ++i) planes[i] = planes_[at[i] = starts_[variables[i]]];
    planes[size] = within;
    for (std::size_t parameter = terms.offset(term); parameter < terms.offset(term + 1); ++parameter) {
      visit(parameter, Planes(planes.data(), within == nullptr ? size : size + 1));
      for (std::size_t i = size; i-- > 0;) {
        const bool carry = ++at[i] == starts_[variables[i] + 1];
        if (carry) at[i] = starts_[variables[i]];
        planes[i] = planes_[at[i]];
        if (!carry) break;
      }
    }
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<const Word*> planes_;
  std::vector<Word> storage_;
};

}  // namespace hopfit
