#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace hopfit {

/// Parameters, with an objective's value and gradient there.
struct Point {
  std::vector<double> x, gradient;
  double value = 0;
  double noise = 0;       ///< a bound on the value's rounding error
  bool factored = false;  ///< the objective already holds the factored information at x
};

/// An information matrix that costs at most this many evaluations is formed from the first step.
inline constexpr double kCheapInformation = 4;

/// A smooth concave function.
class Objective {
 public:
  virtual ~Objective() = default;
  /// Sets the value, gradient and noise at point.x.
  virtual void evaluate(Point& point) = 0;
  /// Multiplies by a cheap stand-in for the inverse of the information, the negated Hessian.
  virtual void precondition(std::span<double> vector) = 0;

  /// The cost of factor_information() in evaluations; infinite if the matrix is too large to form.
  virtual double information_cost() const = 0;
  /// Does evaluate(), and factors the information there. Returns false if it is singular.
  virtual bool factor_information(Point& point) = 0;
  /// Multiplies by the inverse of the information last factored.
  virtual void solve(std::span<double> vector) = 0;
};

/// Newton's method, with quasi-Newton (L-BFGS) steps in between where they are cheaper. Reuses its memory.
class Maximiser {
 public:
  /// Climbs from an evaluated point, and returns whether it converged within `max_informations`.
  ///
  /// Where the information can be formed, convergence means that a full Newton step changed no parameter by
  /// more than 1e-7, or than rounding allows. That proves that the maximum exists, since the step's ranges
  /// then sum to under 1/2. It leaves the information factored, and only point.x is current.
  /// `newton_first` says that the objective's preconditioner is known to be poor.
  bool maximise(Objective& objective, Point& point, int max_informations, bool newton_first = false);

  /// Takes Newton steps, lengthened while that helps, until one promises a gain under `tolerance` or the
  /// value passes `enough`. The maximum need not exist, but the information must be damped.
  bool approach_supremum(Objective& objective, Point& point, double tolerance, double enough);

  /// Counts all steps until reset.
  int steps = 0;

 private:
  void quasi_newton_direction(Objective& objective, const Point& point, bool factored);
  double line_search(Objective& objective, Point& point);
  void try_step(Objective& objective, const Point& from, double length);
  void remember_step(const Point& point);

  struct Secant {
    std::vector<double> step, change;
    double inverse_curvature, coefficient;
  };
  std::vector<Secant> secants_;
  std::size_t secant_count_ = 0;
  std::vector<double> direction_;
  Point trial_;
};

}  // namespace hopfit
