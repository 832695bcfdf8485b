#include "structure/backward_steps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hopfit {
namespace {

// Under this size of coefficient the cubic term moves a statistic by at most a tenth.
constexpr double kNearlyQuadratic = 0.3;
// This far above its degrees of freedom a statistic needs no calibration.
constexpr double kBeyondDoubt = 300;

double dot_of(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

/// The model's likelihood with one block held at zero, whose covariance must be factored.
class BackwardSteps::Restricted final : public Objective {
 public:
  Restricted(BackwardSteps& steps, const Block& block)
      : steps_(steps), block_(block), first_(steps.model_.first_parameter()) {}

  /// Zeroes the block, and moves the other entries by their regression on it.
  void project(std::span<double> vector) {
    const std::span<double> block = vector.subspan(first_ + block_.first, block_.size);
    work_.assign(block.begin(), block.end());
    steps_.cholesky_.solve(work_);
    for (std::size_t b = 0; b < block_.size; ++b) {
      const double* const row = steps_.covariance_[block_.first + b];
      for (std::size_t j = first_; j < vector.size(); ++j) vector[j] -= work_[b] * row[j - first_];
    }
    std::ranges::fill(block, 0);
  }

  // A point with next to nothing left to gain counts as the maximum.
  void measure(Point& point, PaddedMatrix* /*information*/) override {
    constexpr double kNextToNothing = 0.02;
    steps_.model_.objective().evaluate(point);
    step_ = point.gradient;
    precondition(step_, nullptr);
    if (dot_of(step_, point.gradient) < kNextToNothing) std::ranges::fill(point.gradient, 0);
  }
  void precondition(std::span<double> vector, GaussianPrior* /*prior*/) override {
    steps_.model_.maximiser().solve(vector);
    project(vector);
  }

 private:
  BackwardSteps& steps_;
  const Block& block_;
  std::size_t first_;
  std::vector<double> work_, step_;
};

BackwardSteps::BackwardSteps(VertexModel& model)
    : model_(model), estimates_(model.parameters().begin(), model.parameters().end()) {
  find_covariance();
  if (model.data().design_effect.applies() && !model.members.empty()) gains_.emplace(model);
  const std::vector<double> own_trend = model.data().trend_of({model.vertex()});
  std::size_t first = model.free_levels();
  for (const Member& member : model.members) {
    Block& block = blocks_.emplace_back(Block{first, member.coefficients.size(), {}});
    first += block.size;
    for (const double theirs :
         block.size > 1 ? model.data().trend_of(member.partners) : std::vector<double>()) {
      for (const double own : own_trend) block.trend.push_back(theirs * own);
    }
    if (!member.required) calibrate(block);
  }
  weigh_members();
}

void BackwardSteps::find_covariance() {
  PaddedMatrix root;
  model_.maximiser().information.inverse_root(estimates_.size(), root);
  covariance_.reset(estimates_.size());
  add_gram(root, 0, covariance_);
  for (std::size_t i = 0; i < estimates_.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) covariance_[i][j] = covariance_[j][i];
  }
}

bool BackwardSteps::factor(const Block& block) {
  PaddedMatrix& matrix = cholesky_.reset(block.size);
  for (std::size_t i = 0; i < block.size; ++i)
    std::copy_n(covariance_[block.first + i] + block.first + i, block.size - i, matrix[i] + i);
  return cholesky_.factor(0);
}

// With I the inverse of the block's covariance: b'Ib for the whole, and (t'Ib)^2 / t'It for the trend t.
TermTest BackwardSteps::wald_test(const Block& block) {
  TermTest test{0, static_cast<double>(block.size)};
  if (!factor(block)) return test;
  const std::span<const double> estimates(&estimates_[block.first], block.size);
  solved_.assign(estimates.begin(), estimates.end());
  cholesky_.solve(solved_);
  test.chi_square = dot_of(estimates, solved_);
  if (block.trend.empty()) return test;
  solved_ = block.trend;
  cholesky_.solve(solved_);
  test.trend = std::pow(dot_of(estimates, solved_), 2) / dot_of(block.trend, solved_);
  return test;
}

// The optimum, moved until the block has no trend. The block's covariance must be factored.
std::vector<double> BackwardSteps::without_trend(const Block& block) {
  solved_ = block.trend;
  cholesky_.solve(solved_);
  const double slope = dot_of({&estimates_[block.first], block.size}, solved_) / dot_of(block.trend, solved_);
  std::vector<double> x = model_.optimum().x;
  for (std::size_t b = 0; b < block.size; ++b) {
    for (std::size_t j = 0; j < estimates_.size(); ++j)
      x[model_.first_parameter() + j] -= slope * solved_[b] * covariance_[block.first + b][j];
  }
  return x;
}

void BackwardSteps::calibrate(Block& block) {
  const auto is_small = [](double estimate) { return std::abs(estimate) < kNearlyQuadratic; };
  const bool is_quadratic = std::ranges::all_of(std::span(&estimates_[block.first], block.size), is_small);
  if (is_quadratic && !gains_) return;
  const TermTest wald = wald_test(block);
  const bool is_in_doubt = !is_quadratic && wald.chi_square <= 2 * wald.df + kBeyondDoubt;
  if (wald.chi_square < 1 || !(is_in_doubt || gains_)) return;
  Restricted restricted(*this, block);
  Point point = model_.optimum();
  restricted.project(point.x);
  if (is_in_doubt) {
    restricted.evaluate(point);
    Maximiser().maximise(restricted, point, 0);
    const double ratio = 2 * (model_.optimum().value - point.value) / wald.chi_square;
    if (std::isfinite(ratio)) block.calibration = std::max(ratio, 0.0);
  }
  if (!gains_) return;
  block.inflation = gains_->design_effect(point.x);
  if (wald.trend > 0) block.trend_inflation = gains_->design_effect(without_trend(block));
}

bool BackwardSteps::is_droppable(std::size_t member) const {
  const std::vector<Member>& members = model_.members;
  if (blocks_[member].dropped || members[member].required) return false;
  for (std::size_t later = member + 1; members[member].partners.is_pair() && later < members.size();
       ++later) {
    if (!blocks_[later].dropped && members[later].partners.holds(members[member].partners.first))
      return false;
  }
  return true;
}

void BackwardSteps::weigh_members() {
  for (std::size_t m = 0; m < blocks_.size(); ++m) {
    Block& block = blocks_[m];
    block.evidence.reset();
    if (!is_droppable(m)) continue;
    TermTest test = wald_test(block).scaled(block.calibration);
    test.chi_square /= block.inflation;
    test.trend /= block.trend_inflation;
    block.evidence =
        test.evidence(model_.data().design_effect.degrees_of_freedom()) - model_.members[m].handicap;
  }
}

void BackwardSteps::condition_on_zero(std::size_t parameter) {
  const std::vector<double> pivot_row(covariance_[parameter], covariance_[parameter] + estimates_.size());
  const double estimate = estimates_[parameter];
  for (std::size_t i = 0; pivot_row[parameter] > 0 && i < estimates_.size(); ++i) {
    const double slope = pivot_row[i] / pivot_row[parameter];
    estimates_[i] -= slope * estimate;
    double* const row = covariance_[i];
    for (std::size_t j = 0; j < pivot_row.size(); ++j) row[j] -= slope * pivot_row[j];
  }
}

bool BackwardSteps::drop_weakest(double enough) {
  const auto strength = [](const Block& block) { return block.evidence.value_or(HUGE_VAL); };
  const auto weakest = std::ranges::min_element(blocks_, {}, strength);
  if (weakest == blocks_.end() || strength(*weakest) >= enough) return false;
  for (std::size_t j = 0; j < weakest->size; ++j) condition_on_zero(weakest->first + j);
  weakest->dropped = true;
  weigh_members();
  return true;
}

void BackwardSteps::apply() {
  model_.set_coefficients(estimates_);
  for (std::size_t m = blocks_.size(); m-- > 0;) {
    if (blocks_[m].dropped) model_.members.erase(model_.members.begin() + static_cast<std::ptrdiff_t>(m));
  }
}

}  // namespace hopfit
