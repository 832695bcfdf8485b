#include "estimate/prior.hpp"

#include <algorithm>
#include <numeric>

namespace hopfit {

void GaussianPrior::assign(const TermSet& terms, const Frequencies& uniform, TermId first_term, double ridge,
                           std::span<const std::uint32_t> degrees) {
  terms_ = &terms;
  uniform_ = &uniform;
  strengths_.assign(terms.size(), 0);
  for (TermId t = first_term; t < terms.size(); ++t) {
    std::uint32_t degree = terms[t].size() == 1 ? 0 : ~0U;
    for (const VariableId v : terms[t]) degree = std::min(degree, degrees[v]);
    strengths_[t] = ridge > 0 ? ridge : std::max(0.5, degree / 4.0);
  }
}

double GaussianPrior::apply(std::span<double> parameters) {
  const TermSet& terms = *terms_;
  centre(terms, *uniform_, parameters);
  centred_.assign(parameters.begin(), parameters.end());
  for (TermId t = 0; t < terms.size(); ++t) {
    // The sum of squares is u' K u, where K multiplies by (identity - ones / levels) along each variable.
    const std::span<double> block = parameters.subspan(terms.offset(t), terms.parameter_count(t));
    for (double& value : block) value *= strengths_[t];
    for_each_line(terms, t, 1, [&](std::size_t first, std::size_t stride, std::size_t length, VariableId v) {
      double sum = 0;
      for (std::size_t i = 0; i < length; ++i) sum += block[first + i * stride];
      for (std::size_t i = 0; i < length; ++i) block[first + i * stride] -= sum * (*uniform_)[v][0];
    });
  }
  const double penalty = std::inner_product(centred_.begin(), centred_.end(), parameters.begin(), 0.0) / 2;
  uncentre_gradient(terms, *uniform_, parameters);
  return penalty;
}

}  // namespace hopfit
