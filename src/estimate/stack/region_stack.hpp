#pragma once

#include <array>
#include <span>
#include <vector>

#include "estimate/solve.hpp"
#include "estimate/stack/stack_kernels.hpp"

namespace hopfit {

/// Climbs the likelihoods of up to eight regions of one shape at once, by Newton's method with a vector lane
/// for each. It settles only the plain case, a maximum that a few steps prove, by the same test as solve().
/// A region's result does not depend on the others. Reuses its memory.
class RegionStack {
 public:
  /// Keeps references to both.
  void begin(const RegionPlan& region, const StackPlan& plan);
  /// `start` is empty, or the parameters of an earlier fit.
  void add(std::size_t lane, const RegionTables& table, std::span<const float> start);
  void climb(double tolerance);

  /// Whether the lane's region has reached its maximum.
  bool is_solved(std::size_t lane) const { return lanes_[lane].state == State::kSolved; }
  /// Writes all of such a region's solution but its factored information.
  void read(std::size_t lane, Solution& solution) const;
  void factor_information(std::size_t lane, Cholesky& information) const;

 private:
  /// A lane that is polishing takes one step with the information that it has.
  enum class State : std::uint8_t { kIdle, kClimbing, kPolishing, kSolved };
  struct Lane {
    State state = State::kIdle;
    double floor = 0;  // of real curvature
    std::span<const float> start{};
    int steps = 0;
    double slope = 0, size = 0;  // of the last move, where it began
  };
  struct Measures;

  bool has(State state) const;
  void start();
  Measures measure() const;
  static std::pair<double, double> choose_move(Lane& lane, const Measures& at, std::size_t i,
                                               double tolerance);
  void move(State state, double tolerance);

  const RegionPlan* region_ = nullptr;
  std::array<Lane, kOctet> lanes_{};
  StackTable table_;
  StackWork work_;
  std::vector<double> moves_, roots_;
};

}  // namespace hopfit
