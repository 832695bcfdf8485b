#include "inference/random_model.hpp"

#include <algorithm>
#include <cmath>

#include "inference/random.hpp"
#include "model/coding.hpp"

namespace hopfit {
namespace {

double crowding_scale(const TermSet& terms, TermId term) {
  constexpr double kUncrowded = 8;
  double interactions = kUncrowded;
  for (const VariableId v : terms[term]) {
    interactions = std::max(interactions, static_cast<double>(terms.containing(v).size() - 1));
  }
  return terms[term].size() == 1 ? 1 : std::sqrt(kUncrowded / interactions);
}

// A line's baseline cell is minus the sum of the others, and a centred parameter is the difference from it.
void cells_to_centred(const TermSet& terms, TermId term, std::span<double> cells) {
  for_each_line(terms, term, 1, [&](std::size_t first, std::size_t stride, std::size_t length, VariableId) {
    double sum = 0;
    for (std::size_t i = 0; i < length; ++i) sum += cells[first + i * stride];
    for (std::size_t i = 0; i < length; ++i) cells[first + i * stride] += sum;
  });
}

}  // namespace

std::vector<double> random_parameters(const TermSet& terms, double strength, bool sum_to_zero,
                                      std::uint64_t seed) {
  std::vector<double> parameters(terms.parameter_count());
  for (TermId term = 0; term < terms.size(); ++term) {
    const double bound = strength * crowding_scale(terms, term);
    for (std::size_t i = terms.offset(term); i < terms.offset(term + 1); ++i) {
      parameters[i] = bound * (2 * random_uniform(seed, i) - 1);
    }
    if (sum_to_zero) cells_to_centred(terms, term, std::span(parameters).subspan(terms.offset(term)));
  }
  if (sum_to_zero) uncentre(terms, uniform_frequencies(terms), parameters);
  return parameters;
}

}  // namespace hopfit
