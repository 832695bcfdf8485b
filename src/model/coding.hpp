#pragma once

#include <span>
#include <vector>

#include "model/ragged.hpp"
#include "model/term_set.hpp"

// Codings of one distribution. Baseline coding multiplies indicators 1[x_v = l] for l > 0. A centred coding
// subtracts a frequency f_v(l) from each indicator: the observed one for merging, 1/levels for sum-to-zero.
namespace hopfit {

/// For each variable, a probability for each of its levels, the baseline included.
using Frequencies = Ragged<double>;

Frequencies uniform_frequencies(const TermSet& terms);

// These work in place.

/// Baseline coding to centred coding.
void centre(const TermSet& terms, const Frequencies& frequencies, std::span<double> parameters);
/// The inverse of centre().
void uncentre(const TermSet& terms, const Frequencies& frequencies, std::span<double> parameters);
/// The transpose of centre(): takes a gradient in centred coding to baseline coding.
void uncentre_gradient(const TermSet& terms, const Frequencies& frequencies, std::span<double> gradient);
/// The transpose of uncentre(): takes a gradient in baseline coding to centred coding.
void centre_gradient(const TermSet& terms, const Frequencies& frequencies, std::span<double> gradient);

/// A term's full table, last variable fastest, that sums to zero along every variable.
/// `uniformly_centred` holds all parameters, after centre() with uniform_frequencies().
void sum_to_zero_table(const TermSet& terms, TermId term, std::span<const double> uniformly_centred,
                       std::vector<double>& table);

/// For each cell of the term's full table, the parameter of the subterm made of the cell's non-baseline
/// variables, at those levels. The all-baseline cell gets terms.parameter_count().
void cell_parameters(const TermSet& terms, TermId term, std::vector<std::size_t>& parameters);

/// Calls visit(first, stride, length) for every line of a row-major table along each of its axes in turn.
/// The table has levels(v) - `fewer` entries along variable v, and `visit` also receives v.
template <class Visit>
void for_each_line(const TermSet& terms, TermId term, std::uint32_t fewer, const Visit& visit) {
  const std::size_t cells = fewer == 0 ? terms.cell_count(term) : terms.parameter_count(term);
  std::size_t block = cells;
  for (const VariableId v : terms[term]) {
    const std::size_t length = terms.levels(v) - fewer;
    const std::size_t stride = length == 1 ? block : block / length;
    for (std::size_t outer = 0; outer < cells; outer += block) {
      for (std::size_t inner = 0; inner < stride; ++inner) visit(outer + inner, stride, length, v);
    }
    block = stride;
  }
}

/// Calls step(baseline cell, other cell) along each variable of a term's full table in turn.
template <class Step>
void step_from_baselines(const TermSet& terms, TermId term, std::span<double> table, const Step& step) {
  if (terms.parameter_count(term) == 1) {  // all binary, where each line is one step
    for (std::size_t stride = table.size() / 2; stride > 0; stride /= 2) {
      for (std::size_t cell = stride; cell < table.size(); cell = (cell + 1) | stride)
        step(table[cell - stride], table[cell]);
    }
    return;
  }
  for_each_line(terms, term, 0, [&](std::size_t first, std::size_t stride, std::size_t length, VariableId) {
    for (std::size_t i = 1; i < length; ++i) step(table[first], table[first + i * stride]);
  });
}

/// A term's full table of counts.
/// `cells` are its cell_parameters(), and `feature_counts` ends with the total.
inline void margin_from_features(const TermSet& terms, TermId term, std::span<const std::size_t> cells,
                                 std::span<const double> feature_counts, std::vector<double>& table) {
  table.resize(cells.size());
  for (std::size_t cell = 0; cell < cells.size(); ++cell) table[cell] = feature_counts[cells[cell]];
  step_from_baselines(terms, term, table, [](double& baseline, double other) { baseline -= other; });
}

/// Moebius inversion in place: each cell of a function becomes the parameter that cell_parameters() names.
inline void to_baseline_coding(const TermSet& terms, TermId term, std::span<double> table) {
  step_from_baselines(terms, term, table, [](double baseline, double& other) { other -= baseline; });
}

}  // namespace hopfit
