#include "estimate/prior.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hopfit {

void GaussianPrior::assign(const TermSet& terms, const Frequencies& uniform, TermId first_term, double ridge,
                           std::span<const std::uint32_t> degrees, double main_ridge) {
  terms_ = &terms;
  uniform_ = &uniform;
  strengths_.assign(terms.size(), 0);
  for (TermId t = first_term; t < terms.size(); ++t) {
    std::uint32_t degree = terms[t].size() == 1 ? 0 : ~0U;
    for (const VariableId v : terms[t]) degree = std::min(degree, degrees[v]);
    strengths_[t] = ridge > 0 ? ridge : std::max(0.5, degree / 4.0);
    if (main_ridge > 0 && terms[t].size() == 1) strengths_[t] = main_ridge;
  }
}

// The penalty is half of u' K u, where u is uniformly centred and K multiplies each term by its strength
// and by (identity - ones / levels) along each variable. The vectors lie side by side.
void GaussianPrior::multiply(std::span<double> vectors) const {
  const TermSet& terms = *terms_;
  const std::size_t width = vectors.size() / terms.parameter_count();
  centre(terms, *uniform_, vectors);
  for (TermId t = 0; t < terms.size(); ++t) {
    const std::span<double> block =
        vectors.subspan(width * terms.offset(t), width * terms.parameter_count(t));
    const bool binary = terms.parameter_count(t) == 1;
    const double strength =
        binary ? std::ldexp(strengths_[t], -static_cast<int>(terms[t].size())) : strengths_[t];
    for (double& value : block) value *= strength;
    if (binary) continue;
    for_each_line(terms, t, 1, [&](std::size_t first, std::size_t stride, std::size_t length, VariableId v) {
      for (std::size_t start = first * width; start < (first + 1) * width; ++start) {
        double sum = 0;
        for (std::size_t i = 0; i < length; ++i) sum += block[start + i * stride * width];
        sum /= terms.levels(v);
        for (std::size_t i = 0; i < length; ++i) block[start + i * stride * width] -= sum;
      }
    });
  }
  uncentre_gradient(terms, *uniform_, vectors);
}

double GaussianPrior::apply(std::span<double> parameters) {
  work_.assign(parameters.begin(), parameters.end());
  multiply(parameters);
  return std::inner_product(work_.begin(), work_.end(), parameters.begin(), 0.0) / 2;
}

// Along each variable, the inverse of (identity - ones / levels) is identity + ones.
void GaussianPrior::solve(std::span<double> gradient) const {
  const TermSet& terms = *terms_;
  centre_gradient(terms, *uniform_, gradient);
  for (TermId t = 0; t < terms.size(); ++t) {
    const std::span<double> block = gradient.subspan(terms.offset(t), terms.parameter_count(t));
    for (double& value : block) value /= strengths_[t];
    for_each_line(terms, t, 1, [&](std::size_t first, std::size_t stride, std::size_t length, VariableId) {
      double sum = 0;
      for (std::size_t i = 0; i < length; ++i) sum += block[first + i * stride];
      for (std::size_t i = 0; i < length; ++i) block[first + i * stride] += sum;
    });
  }
  uncentre(terms, *uniform_, gradient);
}

void GaussianPrior::add_curvature(PaddedMatrix& matrix) {
  constexpr std::size_t kColumnsAtOnce = 32;
  const std::size_t skipped = terms_->parameter_count() - matrix.size();
  for (std::size_t first = 0; first < matrix.size(); first += kColumnsAtOnce) {
    const std::size_t width = std::min(kColumnsAtOnce, matrix.size() - first);
    work_.assign(terms_->parameter_count() * width, 0);
    for (std::size_t c = 0; c < width; ++c) work_[(skipped + first + c) * width + c] = 1;
    multiply(work_);
    for (std::size_t row = 0; row < first + width; ++row) {
      double* const target = matrix[row] + first;
      for (std::size_t c = 0; c < width; ++c) target[c] += work_[(skipped + row) * width + c];
    }
  }
}

}  // namespace hopfit
