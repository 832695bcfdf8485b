#include "inference/levels/level_moments.hpp"

#include <algorithm>
#include <numeric>

#include "inference/score_kernels.hpp"

namespace hopfit {

void LevelMoments::assign(const ConditionalPlan& plan, const PatternPlanes& patterns) {
  factor_ = &plan.factors.front();
  patterns_ = &patterns;
  width_ = whole_octets(factor_->features() + 1);
}

// A pattern has the constant's row or one of the first group's, so those include the constant.
void LevelMoments::write_odds(const double* parameters) {
  const std::size_t levels = factor_->features() + 1;
  double* const odds = odds_.filled(rows() * width_, 0);
  shifts_.clear();
  for (std::size_t c = 0; c + 1 < rows(); ++c) {
    double* const row = odds + c * width_;
    const bool adds_constant = c > 0 && c < factor_->group_ends[1];
    for (std::size_t f = 0; f + 1 < levels; ++f)
      row[f + 1] =
          parameters[factor_->parameter(f, c)] + (adds_constant ? parameters[factor_->parameter(f, 0)] : 0);
    const double shift = shifts_.emplace_back(*std::max_element(row, row + levels));
    for (std::size_t level = 0; level < levels; ++level) row[level] -= shift;
  }
  exponentiate({odds, rows() * width_}, 0);
  for (std::size_t c = 0; c < rows(); ++c)
    std::fill(odds + c * width_ + levels, odds + (c + 1) * width_, 0.0);
}

double LevelMoments::run(const double* counts, double* totals, double* grams) const {
  return run_level_pass({patterns_->holding.data(), patterns_->count, factor_->group_ends.size(), rows(),
                         width_, counts, odds_.data(), totals, grams});
}

void LevelMoments::add_up_constant(double* table, std::size_t stride) const {
  for (std::size_t c = 1; c < factor_->group_ends[1]; ++c)
    std::transform(table, table + width_, table + c * stride, table, std::plus());
}

double LevelMoments::expect(const double* counts, const double* parameters, double* expected) {
  write_odds(parameters);
  double* const totals = totals_.filled(rows() * width_, 0);
  double log_z = run(counts, totals, nullptr);
  for (std::size_t c = 0; c < shifts_.size(); ++c)
    log_z += shifts_[c] * std::accumulate(totals + c * width_, totals + (c + 1) * width_, 0.0);
  add_up_constant(totals, width_);
  for (std::size_t f = 0; f < factor_->features(); ++f) {
    for (std::size_t c = 0; c < shifts_.size(); ++c)
      expected[factor_->parameter(f, c)] = totals[c * width_ + f + 1];
  }
  return log_z;
}

void LevelMoments::sum_grams(const double* counts, const double* parameters) {
  write_odds(parameters);
  run(counts, nullptr, grams_.filled(rows() * rows() * width_, 0));
  add_up_constant(grams_.data(), (rows() + 1) * width_);
}

}  // namespace hopfit
