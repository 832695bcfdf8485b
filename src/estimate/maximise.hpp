#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "estimate/objective.hpp"
#include "estimate/stop_rule.hpp"

namespace hopfit {

/// An information matrix that costs at most this many evaluations is formed from the first step.
inline constexpr double kCheapInformation = 4;
inline constexpr int kMaxClimbingSteps = 5000;

/// Newton's method, with quasi-Newton (L-BFGS) steps in between where they are cheaper. It and the point are
/// the whole state of a climb, so copies of them go on to the same result. Reuses its memory.
class Maximiser {
 public:
  enum class Progress : std::uint8_t { kClimbing, kConverged, kFailed };

  /// Prepares a climb that may form `max_informations`. `newton_first` says that the objective's
  /// preconditioner is known to be poor.
  void begin(const Objective& objective, int max_informations, bool newton_first = false,
             const StopRule& stop = {});
  /// Takes one step. The first is from an evaluated point.
  ///
  /// Where the information can be formed, convergence means that a full Newton step changed no parameter by
  /// more than the tolerance, or than rounding allows. That proves that the maximum exists, since the step's
  /// ranges then sum to under 1/2. It leaves the information factored, and only point.x is current.
  Progress step(Objective& objective, Point& point);
  /// The whole climb. Returns whether it converged. One that is no part of a larger Stage shows its progress,
  /// and can be stopped and resumed, as can the next.
  bool maximise(Objective& objective, Point& point, int max_informations, bool newton_first = false,
                const StopRule& stop = {});

  /// Whether the last climb failed by reaching a limit that its StopRule set.
  bool was_stopped() const { return stop_.max_steps > 0 && steps_taken_ > stop_.max_steps; }

  /// Takes Newton steps, lengthened while that helps, until one promises a gain under `tolerance` or the
  /// value passes `enough`. The maximum need not exist, but the information must be damped.
  bool approach_supremum(Objective& objective, Point& point, double tolerance, double enough);

  /// Evaluates the point, and factors the information there. Returns false if it is singular.
  bool factor(Objective& objective, Point& point);
  /// Multiplies by the inverse of the information last factored.
  void solve(std::span<double> vector) { information.solve(vector.last(information.size())); }

  /// What the steps since begin() have changed, and later ones need.
  template <class Archive>
  void transfer(Archive& archive) {
    archive(steps, rule_, informations_left_, steps_taken_, wants_refresh_, factored_, last_newton_size_,
            secants_, secant_count_);
    if (factored_ && !wants_refresh_) archive(information);
  }

  Cholesky information;
  double pivot_floor = 0;  ///< a pivot that is no larger counts as singular
  int steps = 0;           ///< counts all steps until reset

 private:
  /// Decides when a new information matrix is worth its cost, from the sizes of the steps since the last.
  struct RefreshRule {
    void record(double size);
    /// Whether the step after this one is expected to be within the tolerance.
    bool nearly_done() const;
    bool too_slow() const;

    double cost = 0, tolerance = 0;
    int steps = 0;
    double first = 0, last = 0, next = 0;
  };
  struct Secant {
    std::vector<double> step, change;
    double inverse_curvature, coefficient;

    template <class Archive>
    void transfer(Archive& archive) {
      archive(step, change, inverse_curvature);
    }
  };

  bool refresh(Objective& objective, Point& point);
  void quasi_newton_direction(Objective& objective, const Point& point);
  double line_search(Objective& objective, Point& point);
  void try_step(Objective& objective, const Point& from, double length);
  void remember_step(const Point& point);

  StopRule stop_;
  RefreshRule rule_;
  int informations_left_ = 0, steps_taken_ = 0;
  bool wants_refresh_ = false, factored_ = false;
  double last_newton_size_ = 0;
  std::vector<Secant> secants_;
  std::size_t secant_count_ = 0;
  std::vector<double> direction_;
  Point trial_;
};

}  // namespace hopfit
