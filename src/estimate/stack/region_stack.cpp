#include "estimate/stack/region_stack.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace hopfit {
namespace {

constexpr int kMostStackSteps = 16;
constexpr double kLongestMove = 3;   // in any one parameter
constexpr double kSafeMove = 0.05;   // cannot overshoot
constexpr double kLargestSum = 300;  // of the parameters' sizes, under which no product overflows

}  // namespace

void RegionStack::begin(const RegionPlan& region, const StackPlan& plan) {
  region_ = &region;
  lanes_ = {};
  table_.begin(region, plan);
  work_.plan = &plan;
  work_.table = &table_;
  work_.x.filled(plan.parameters * kOctet, 0);
  moves_.assign(plan.parameters * kOctet, 0);
}

void RegionStack::add(std::size_t lane, const RegionTables& table, std::span<const float> start) {
  lanes_[lane] = {State::kClimbing, kClearOfRounding * rounding_curvature(table.counts.total()),
                  start.empty() ? start : start.subspan(region_->first_parameter())};
  table_.add(lane, table, 1);
  table_.add(lane, table.gaps, -1);
}

bool RegionStack::has(State state) const { return std::ranges::count(lanes_, state, &Lane::state) > 0; }

// The guess counts as a move from independence, so that it is halved if it overshoots.
void RegionStack::start() {
  guess_stack(*region_, table_, work_.x.data(), moves_.data());
  for (std::size_t i = 0; i < kOctet; ++i) {
    Lane& lane = lanes_[i];
    for (std::size_t j = 0, at = i; at < moves_.size(); ++j, at += kOctet) {
      double& x = work_.x.data()[at];
      x = lane.start.empty() ? x + moves_[at] : lane.start[j];
      lane.size = std::max(lane.size, lane.start.empty() ? std::abs(moves_[at]) : 0);
    }
  }
}

struct RegionStack::Measures {
  using ByLane = std::array<double, kOctet>;
  ByLane size{}, length{};  // of Newton's step: the largest change, and their sum
  ByLane slope{};           // along it
  ByLane far_slope{};       // along the last move, at its end
  ByLane extent{};          // the sum of the parameters' sizes
  ByLane softest{};         // the largest inverse pivot, or infinity
};

RegionStack::Measures RegionStack::measure() const {
  Measures all;
  const std::size_t size = work_.plan->parameters;
  for (std::size_t j = 0; j < size; ++j) {
    const double* const x = work_.x.data() + j * kOctet;
    const double* const step = work_.step.data() + j * kOctet;
    const double* const gradient = work_.system.data() + (StackPlan::triangle(size) + j) * kOctet;
    const double* const inverse = work_.factor.data() + (StackPlan::triangle(j) + j) * kOctet;
    const double* const move = &moves_[j * kOctet];
#pragma omp simd
    for (std::size_t lane = 0; lane < kOctet; ++lane) {
      const double change = std::abs(step[lane]);
      const double softness = inverse[lane] > 0 ? inverse[lane] : HUGE_VAL;
      all.size[lane] = all.size[lane] > change ? all.size[lane] : change;
      all.length[lane] += change;
      all.slope[lane] += gradient[lane] * step[lane];
      all.far_slope[lane] += gradient[lane] * move[lane];
      all.extent[lane] += std::abs(x[lane]);
      all.softest[lane] = all.softest[lane] > softness ? all.softest[lane] : softness;
    }
  }
  return all;
}

// Returns the shares of Newton's step to take, and of the last move to take back. There is no line search,
// whose logarithms would cost more than they save: a move that ends on a steep descent is halved.
std::pair<double, double> RegionStack::choose_move(Lane& lane, const Measures& at, std::size_t i,
                                                   double tolerance) {
  const double size = at.size[i];
  const bool is_definite = at.softest[i] * lane.floor < 1 && std::isfinite(at.length[i]);
  const bool overshot = at.far_slope[i] < -lane.slope / 2 && size > lane.size / 2;
  const bool was_newton = std::exchange(lane.state, State::kClimbing) == State::kClimbing;
  if (++lane.steps < kMostStackSteps && lane.size > kSafeMove && (!is_definite || overshot)) {
    lane.size /= 2;
    lane.slope /= 2;
    return {0, 0.5};
  }
  if (!is_definite || at.extent[i] > kLargestSum || lane.steps >= kMostStackSteps) {
    lane.state = State::kIdle;
    return {0, 0};
  }
  if (was_newton && size < tolerance && at.length[i] < kStepThatProves) {
    lane.state = State::kSolved;
    return {0, 0};
  }
  // This step leaves an error of about its square, and polishing one of about its cube.
  if (was_newton && size * size > tolerance && size * size * size < 4 * tolerance)
    lane.state = State::kPolishing;
  const double share = std::min(1.0, kLongestMove / size);
  lane.size = share * size;
  lane.slope = share * at.slope[i];
  return {share, 0};
}

// Moves the lanes that are in `state`. A solved one stays where it is, so that its step is found again.
void RegionStack::move(State state, double tolerance) {
  const Measures at = measure();
  Measures::ByLane forward{};
  Measures::ByLane back{};
  for (std::size_t i = 0; i < kOctet; ++i) {
    if (lanes_[i].state == state) std::tie(forward[i], back[i]) = choose_move(lanes_[i], at, i, tolerance);
  }
  for (std::size_t j = 0; j < moves_.size(); j += kOctet) {
    double* const x = work_.x.data() + j;
    const double* const step = work_.step.data() + j;
    double* const last = &moves_[j];
#pragma omp simd
    for (std::size_t i = 0; i < kOctet; ++i) {
      const double onward = forward[i] * step[i];
      const double undone = back[i] * last[i];
      const double kept = last[i] - undone;
      x[i] += (forward[i] > 0 ? onward : 0) - undone;
      last[i] = forward[i] > 0 ? onward : kept;
    }
  }
}

void RegionStack::climb(double tolerance) {
  table_.finish();
  weigh_stack(work_);
  start();
  while (has(State::kClimbing) || has(State::kPolishing)) {
    const State next = has(State::kPolishing) ? State::kPolishing : State::kClimbing;
    find_stack_steps(work_, next == State::kClimbing);
    move(next, tolerance);
  }
  const std::size_t own = region_->own_parameter_count();
  roots_.resize(StackPlan::triangle(own) * kOctet);
  find_stack_roots(work_, own, roots_.data());
  for (std::size_t i = 0; i < kOctet; ++i) {
    double variances = 0;
    for (std::size_t j = i; j < roots_.size(); j += kOctet) variances += roots_[j] * roots_[j];
    if (!(variances * lanes_[i].floor < 1)) lanes_[i].state = State::kIdle;
  }
}

void RegionStack::read(std::size_t lane, Solution& solution) const {
  const std::size_t first = region_->first_parameter();
  std::vector<double>& x = solution.point.x;
  x.assign(first + work_.plan->parameters, 0);
  for (std::size_t j = first, at = lane; j < x.size(); ++j, at += kOctet)
    x[j] = work_.x.data()[at] + work_.step.data()[at];
  solution.root.reset(region_->own_parameter_count());
  for (std::size_t row = 0, at = lane; row < solution.root.size(); ++row) {
    double* const values = solution.root[row];
    for (std::size_t j = 0; j <= row; ++j, at += kOctet) values[j] = roots_[at];
  }
  solution.declare_finite(lanes_[lane].steps);
}

void RegionStack::factor_information(std::size_t lane, Cholesky& information) const {
  PaddedMatrix& matrix = information.reset(work_.plan->parameters);
  for (std::size_t column = 0, at = lane; column < matrix.size(); ++column) {
    for (std::size_t row = 0; row <= column; ++row, at += kOctet)
      matrix[row][column] = work_.system.data()[at];
  }
  information.factor(0);
}

}  // namespace hopfit
