#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "estimate/prior.hpp"
#include "machine/control.hpp"

namespace hopfit {

/// Parameters, with an objective's value and gradient there.
struct Point {
  std::vector<double> x, gradient;
  double value = 0;
  double noise = 0;       ///< a bound on the value's rounding error
  bool factored = false;  ///< the maximiser already holds the factored information at x

  template <class Archive>
  void transfer(Archive& archive) {
    archive(x, gradient, value, noise, factored);
  }
};

/// A smooth function to be maximised. Its information is its negated Hessian.
class Objective {
 public:
  virtual ~Objective() = default;
  /// Sets the value, gradient and noise at point.x. Unless `information` is null it holds zeros, and its
  /// upper triangle gets the information of the parameters from first_parameter() on.
  virtual void measure(Point& point, PaddedMatrix* information) = 0;
  /// Multiplies by a cheap stand-in for the inverse of the information, with that of `prior` if there is one.
  virtual void precondition(std::span<double> vector, GaussianPrior* prior) = 0;
  /// Of forming and factoring the information, in evaluations; infinite if it is not to be formed.
  virtual double information_cost() const { return HUGE_VAL; }
  /// The earlier ones stay at zero.
  virtual std::size_t first_parameter() const { return 0; }
  virtual bool is_concave() const { return true; }

  void evaluate(Point& point) {
    check_cancelled();
    measure(point, nullptr);
    point.factored = false;
  }
  bool has_information() const { return std::isfinite(information_cost()); }
};

/// An objective that changes something about another, to which it keeps a reference.
class Wrapper : public Objective {
 public:
  explicit Wrapper(Objective& inner) : inner_(inner) {}
  void measure(Point& point, PaddedMatrix* information) override { inner_.measure(point, information); }
  void precondition(std::span<double> vector, GaussianPrior* prior) override {
    inner_.precondition(vector, prior);
  }
  double information_cost() const override { return inner_.information_cost(); }
  std::size_t first_parameter() const override { return inner_.first_parameter(); }
  bool is_concave() const override { return inner_.is_concave(); }

 private:
  Objective& inner_;
};

/// Subtracts a prior's penalty, unless the prior is null.
class Penalised final : public Wrapper {
 public:
  Penalised(Objective& inner, GaussianPrior* prior) : Wrapper(inner), prior_(prior) {}
  void measure(Point& point, PaddedMatrix* information) override;
  void precondition(std::span<double> vector, GaussianPrior* /*prior*/) override {
    Wrapper::precondition(vector, prior_);
  }

 private:
  GaussianPrior* prior_;
  std::vector<double> pull_;
};

/// Adds to the information's diagonal, so that Newton steps exist where the curvature vanishes.
class Damped final : public Wrapper {
 public:
  Damped(Objective& inner, double damping) : Wrapper(inner), damping_(damping) {}
  void measure(Point& point, PaddedMatrix* information) override;

 private:
  double damping_;
};

/// Keeps some parameters where they are.
class Holding final : public Wrapper {
 public:
  Holding(Objective& inner, std::span<const std::size_t> held) : Wrapper(inner), held_(held) {}
  void measure(Point& point, PaddedMatrix* information) override;
  void precondition(std::span<double> vector, GaussianPrior* prior) override;

 private:
  std::span<const std::size_t> held_;
};

/// Is climbed by quasi-Newton steps alone.
class FirstOrder : public Wrapper {
 public:
  using Wrapper::Wrapper;
  double information_cost() const override { return HUGE_VAL; }
};

}  // namespace hopfit
