#include "estimate/region_likelihood.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace hopfit {

void RegionLikelihood::assign(const RegionPlan& plan, const MarginalTable& table) {
  plan_ = &plan;
  if (!moments_.assign(plan.model, table)) return;
  RegionSize size = plan.size;
  size.patterns = static_cast<double>(table.pattern_count);
  information_cost_ = size.forms_information() ? size.information_cost() / size.pass_cost() : HUGE_VAL;
  is_star_ = by_levels_ = false;
  whole_.reset();
  if (!plan.has_buffer() && table.pattern_count == 1 && !table.has_clamps) consider_whole(size);
  if (plan.has_buffer() && size.interior == 1 && !table.has_clamps) consider_levels(size);
  if (plan.has_buffer() && size.forms_information() && !by_levels_) consider_star(size, table.has_clamps);
}

// Costs are in nanoseconds.
void RegionLikelihood::consider_levels(const RegionSize& size) {
  constexpr double kFewestFeatures = 4, kCostlyInformation = 12, kCostlyBlocks = 60;
  const ConditionalPlan& plan = plan_->model.plan;
  if (size.features < kFewestFeatures || plan.group_count < 2 || !plan.impossible.empty()) return;
  const double width = static_cast<double>(whole_octets(plan.feature_count + 1));
  const double groups = plan.group_count - 1;
  const double covariates = size.parameters / size.features;
  const double pairs = size.patterns * groups * (groups + 1) / 2;
  const double pass = size.patterns * (4 + 0.07 * groups * width) + 30 * size.parameters;
  const double blocks = 0.07 * pairs * width + width * covariates * covariates * (2 + covariates / 150);
  const double information = size.parameters * size.parameters * (3 + size.parameters / 200) +
                             0.07 * (pairs + 10 * size.patterns) * size.features * size.features / 2;
  by_levels_ = information > kCostlyInformation * pass && blocks < kCostlyBlocks * pass;
  if (!by_levels_) return;
  levels_.assign(plan, moments_.listed_patterns());
  if (size.forms_information()) information_cost_ = information / pass;
}

void RegionLikelihood::consider_whole(const RegionSize& size) {
  constexpr double kFewCells = 500;
  if (size.cells <= kFewCells || size.cells > kMostTreeCells) return;
  whole_.emplace(plan_->terms(), plan_->impossible);
  if (!size.forms_information()) return;
  const double pass = size.cells + 100 * size.parameters;  // in the time of one of its cells
  information_cost_ =
      2 + size.parameters * (size.cells / 16 + size.parameters * (2 + size.parameters / 300)) / pass;
}

void RegionLikelihood::consider_star(const RegionSize& size, bool has_clamps) {
  constexpr double kFewestPatterns = 64;
  const StarPlan* const star = size.patterns < kFewestPatterns ? nullptr : plan_->star();
  if (star == nullptr) return;
  const StarPlan::Costs costs = star->costs(size.patterns, has_clamps);
  const double pass = costs.pass + size.step_cost();
  const double information = costs.information + size.factoring_cost();
  if (costs.set_up + 10 * pass + 2 * information >= 10 * size.pass_cost() + 2 * size.information_cost())
    return;
  // As timed on sparse graphs, where a few more quasi-Newton steps are quicker than a first information
  // matrix.
  constexpr double kDearerThanCounted = 2.5;
  information_cost_ = kDearerThanCounted * information / pass;
  star_table_.assign(*star, moments_);
  star_.assign(*star, star_table_);
  is_star_ = true;
}

void RegionLikelihood::choose(const TableCounts& counts) {
  counts_ = &counts;
  cell_scales_.clear();
  has_gram_ = false;
  blocks_at_.clear();
  if (is_star_) star_.weigh(counts.patterns.data());
}

// Returns the patterns' sum of log Z, and sets its gradient and, unless that is null, its second derivatives.
double RegionLikelihood::take_moments(const double* counts, const double* parameters, double* expected,
                                      PaddedMatrix* information) {
  if (whole_) return whole_->take(parameters, counts[0], expected, information);
  if (by_levels_ && information == nullptr) {
    if (const double log_z = levels_.expect(counts, parameters, expected); std::isfinite(log_z)) return log_z;
  }
  const bool by_star = is_star_ && star_.can_take(parameters);
  if (information == nullptr)
    return by_star ? star_.expect(parameters, expected) : moments_.expect(counts, parameters, expected);
  double* const matrix = (*information)[0];
  return by_star ? star_.inform(parameters, expected, matrix, information->stride())
                 : moments_.inform(counts, parameters, expected, matrix, information->stride());
}

std::vector<double> RegionLikelihood::expected_features(const TableCounts& counts,
                                                        const std::vector<double>& parameters) {
  std::vector<double> expected(parameters.size() + 1, counts.total());
  take_moments(counts.patterns.data(), parameters.data(), expected.data(), nullptr);
  return expected;
}

void RegionLikelihood::measure(Point& point, PaddedMatrix* information) {
  const std::size_t first = plan_->first_parameter();
  point.gradient.assign(point.x.size(), 0);
  if (by_levels_) measured_at_ = point.x;
  const double log_z =
      take_moments(counts_->patterns.data(), &point.x[first], &point.gradient[first], information);
  double fit = 0;
  double magnitude = std::abs(log_z) + counts_->total();
  for (std::size_t j = first; j < point.x.size(); ++j) {
    fit += point.x[j] * counts_->margins[j];
    magnitude += std::abs(point.x[j] * counts_->margins[j]);
    point.gradient[j] = counts_->margins[j] - point.gradient[j];
  }
  point.value = std::isfinite(log_z) ? fit - log_z : -HUGE_VAL;
  point.noise = 1e-14 * magnitude;
}

// Smoothing stands in for the prior's curvature, and keeps every cell positive.
void RegionLikelihood::prepare_preconditioner(const GaussianPrior* prior) {
  const TermSet& terms = plan_->terms();
  const double strength = prior != nullptr ? prior->strength(terms.size() - 1) : 0.1;
  const double smoothing = strength * static_cast<double>(plan_->most_cells);
  const auto smoothed_margin = [&](TermId t, std::vector<double>& table) {
    plan_->margin(t, counts_->margins, table);
    for (double& cell : table) cell = std::max(cell, 0.0) + smoothing / static_cast<double>(table.size());
  };
  const double total = counts_->total() + smoothing;
  for (TermId t = 0; t < terms.size(); ++t) {
    if (plan_->is_tree) {
      smoothed_margin(t, table_);
    } else {
      table_.assign(terms.cell_count(t), total);
      VariableId loaded = JunctionTree::kNoVariable;
      for_each_line(terms, t, 0,
                    [&](std::size_t first, std::size_t stride, std::size_t length, VariableId v) {
                      if (std::exchange(loaded, v) != v) smoothed_margin(terms.find({&v, 1}), work_);
                      for (std::size_t i = 0; i < length; ++i) table_[first + i * stride] *= work_[i] / total;
                    });
    }
    for (const double cell : table_) cell_scales_.add(plan_->counting_numbers[t] / cell);
    cell_scales_.end_list();
  }
}

// One binary variable with many neighbours is a logistic regression. Its information would be the
// covariates' Gram matrix, which takes only population counts, if every pattern had the same variance.
bool RegionLikelihood::factor_gram(GaussianPrior* prior) {
  const ConditionalPlan::Factor& factor = plan_->model.plan.factors.front();
  const PatternPlanes& patterns = moments_.patterns();
  const std::size_t words = plane_words(patterns.count);
  const double ones = counts_->margins[plan_->first_parameter() + factor.parameters[0]];
  const double variance = ones * (1 - ones / counts_->total()) / static_cast<double>(patterns.count);
  PaddedMatrix& matrix = gram_.reset(factor.covariates.size());
  for (std::size_t c = 0; c < matrix.size(); ++c) {
    for (std::size_t d = c; d < matrix.size(); ++d) {
      const std::array planes{&patterns.covariates[factor.covariates[c] * words],
                              &patterns.covariates[factor.covariates[d] * words]};
      const auto [row, column] = std::minmax(factor.parameters[c], factor.parameters[d]);
      matrix[row][column] = variance * (d == 0 ? static_cast<double>(patterns.count)
                                               : sum_common_rows(planes, words, nullptr)) +
                            (c == d ? 0.1 : 0);
    }
  }
  if (prior != nullptr) prior->add_curvature(matrix);
  return has_gram_ = gram_.factor(0);
}

const LevelBlocks& RegionLikelihood::factor_level_blocks(std::span<const double> x,
                                                         const GaussianPrior* prior) {
  blocks_at_.assign(x.begin(), x.end());
  levels_.sum_grams(counts_->patterns.data(), &x[first_parameter()]);
  blocks_.assign(*plan_, levels_, prior);
  return blocks_;
}

// The derivative of the junction-tree formula for the parameters. At the observed margins it is the inverse
// information of a tree. Elsewhere that may not be definite, and the margins of independence are used.
void RegionLikelihood::precondition(std::span<double> vector, GaussianPrior* prior) {
  if (by_levels_) {
    constexpr double kStaleAfter = 1;  // the move in any parameter
    const auto is_near = [](double a, double b) { return std::abs(a - b) < kStaleAfter; };
    if (!std::ranges::equal(measured_at_, blocks_at_, is_near)) factor_level_blocks(measured_at_, prior);
    return blocks_.solve(vector.subspan(first_parameter()));
  }
  if (is_wide_regression() && (has_gram_ || factor_gram(prior)))
    return gram_.solve(vector.subspan(plan_->first_parameter()));
  if (cell_scales_.empty()) prepare_preconditioner(prior);
  work_.assign(vector.begin(), vector.end());
  work_.push_back(0);  // the total does not change
  std::ranges::fill(vector, 0.0);
  for (TermId t = plan_->first_term(); t < plan_->terms().size(); ++t) {
    if (plan_->counting_numbers[t] == 0) continue;
    plan_->margin(t, work_, table_);
    std::ranges::transform(table_, cell_scales_[t], table_.begin(), std::multiplies());
    plan_->add_to_parameters(t, table_, vector);
  }
}

}  // namespace hopfit
