#include "estimate/region_likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hopfit {

void RegionLikelihood::assign(const RegionPlan& plan, const MarginalTable& table) {
  plan_ = &plan;
  moments_.assign(plan.model, table);
  RegionSize size = plan.size;
  size.patterns = static_cast<double>(table.pattern_count);
  information_cost_ = size.forms_information() ? size.information_cost() / size.pass_cost() : HUGE_VAL;
}

void RegionLikelihood::choose(const TableCounts& counts, GaussianPrior* prior, double damping,
                              double pivot_floor) {
  counts_ = &counts;
  prior_ = prior;
  damping_ = damping;
  pivot_floor_ = pivot_floor;
  frequencies_.clear();
}

// On entry the gradient holds the expected statistics.
void RegionLikelihood::finish_evaluation(Point& point, double log_z) {
  double fit = 0;
  double magnitude = std::abs(log_z) + counts_->total();
  for (std::size_t j = plan_->first_parameter(); j < point.x.size(); ++j) {
    fit += point.x[j] * counts_->margins[j];
    magnitude += std::abs(point.x[j] * counts_->margins[j]);
    point.gradient[j] = counts_->margins[j] - point.gradient[j];
  }
  point.value = std::isfinite(log_z) ? fit - log_z : -HUGE_VAL;
  point.noise = 1e-14 * magnitude;
  if (prior_ == nullptr) return;
  work_ = point.x;
  const double penalty = prior_->apply(work_);
  point.value -= penalty;
  point.noise += 1e-14 * penalty;
  for (std::size_t j = plan_->first_parameter(); j < point.x.size(); ++j) point.gradient[j] -= work_[j];
}

void RegionLikelihood::evaluate(Point& point) {
  const std::size_t first = plan_->first_parameter();
  point.gradient.assign(point.x.size(), 0);
  finish_evaluation(point,
                    moments_.expect(counts_->patterns.data(), &point.x[first], &point.gradient[first]));
}

void RegionLikelihood::add_prior_information(PaddedMatrix& matrix) {
  const std::size_t first = plan_->first_parameter();
  for (std::size_t row = 0; row < matrix.size(); ++row) {
    work_.assign(first + matrix.size(), 0);
    work_[first + row] = 1;
    prior_->apply(work_);
    for (std::size_t column = row; column < matrix.size(); ++column)
      matrix[row][column] += work_[first + column];
  }
}

bool RegionLikelihood::factor_information(Point& point) {
  const std::size_t first = plan_->first_parameter();
  PaddedMatrix& matrix = cholesky_.reset(point.x.size() - first);
  point.gradient.assign(point.x.size(), 0);
  finish_evaluation(point, moments_.inform(counts_->patterns.data(), &point.x[first], &point.gradient[first],
                                           matrix[0], matrix.stride()));
  if (prior_ != nullptr) add_prior_information(matrix);
  for (std::size_t j = 0; j < matrix.size(); ++j) matrix[j][j] += damping_;
  return std::isfinite(point.value) && cholesky_.factor(pivot_floor_);
}

void RegionLikelihood::solve(std::span<double> vector) {
  cholesky_.solve(vector.subspan(plan_->first_parameter()));
}

void RegionLikelihood::prepare_preconditioner() {
  const TermSet& terms = plan_->terms();
  const double total = counts_->total();
  inverse_frequencies_.clear();
  for (VariableId v = 0; v < terms.variable_count(); ++v) {
    plan_->margin(terms.find({&v, 1}), counts_->margins, work_);
    for (const double count : work_) {
      const double frequency = (std::max(count, 0.0) + 0.5) / (total + 0.5 * terms.levels(v));
      frequencies_.add(frequency);
      inverse_frequencies_.add(1 / frequency);
    }
    frequencies_.end_list();
    inverse_frequencies_.end_list();
  }
  // Where few observations are expected, the prior's curvature is most of the whole.
  shrinkage_.assign(terms.parameter_count(), 1 / std::sqrt(total + 1));
  std::array<Level, kMaxTermSize> levels{};
  for (TermId t = plan_->first_term(); prior_ != nullptr && t < terms.size(); ++t) {
    for (std::size_t index = 0; index < terms.parameter_count(t); ++index) {
      terms.parameter_levels(t, index, levels);
      double strength = prior_->strength(t);
      for (std::size_t i = 0; i < terms[t].size(); ++i)
        strength *= inverse_frequencies_[terms[t][i]][levels[i]];
      shrinkage_[terms.offset(t) + index] = 1 / std::sqrt(total + strength);
    }
  }
}

// Under independence the information in centred coding has a block for each term: the total times the
// Kronecker product of its variables' covariances, each of which has the inverse diag(1 / f) + 1 / f_0.
void RegionLikelihood::precondition(std::span<double> vector) {
  if (frequencies_.empty()) prepare_preconditioner();
  const TermSet& terms = plan_->terms();
  const auto shrink = [&] { std::ranges::transform(vector, shrinkage_, vector.begin(), std::multiplies()); };
  centre_gradient(terms, frequencies_, vector);
  shrink();
  for (TermId t = plan_->first_term(); t < terms.size(); ++t) {
    double* const block = &vector[terms.offset(t)];
    for_each_line(terms, t, 1, [&](std::size_t first, std::size_t stride, std::size_t length, VariableId v) {
      const std::span<const double> inverse = inverse_frequencies_[v];
      double sum = 0;
      for (std::size_t i = 0; i < length; ++i) sum += block[first + i * stride];
      for (std::size_t i = 0; i < length; ++i)
        block[first + i * stride] = block[first + i * stride] * inverse[i + 1] + sum * inverse[0];
    });
  }
  shrink();
  uncentre(terms, frequencies_, vector);
  std::fill_n(vector.begin(), plan_->first_parameter(), 0.0);
}

}  // namespace hopfit
