#pragma once

#include "estimate/objective.hpp"
#include "scores/basis.hpp"

namespace hopfit {

/// An objective in theta as one in beta, for any theta = A beta: its gradient is A'g and its information
/// A'HA. Where H is too large to form, the information comes from differences of the gradient.
class MappedObjective final : public Wrapper {
 public:
  /// Keeps references to both. `scales` stands in for the inverse information's diagonal.
  MappedObjective(Objective& inner, const LinearMap& map, std::vector<double> scales)
      : Wrapper(inner), inner_(inner), map_(map), scales_(std::move(scales)) {}

  void measure(Point& point, PaddedMatrix* information) override;
  void precondition(std::span<double> vector, GaussianPrior* prior) override;
  double information_cost() const override;
  std::size_t first_parameter() const override { return 0; }

 private:
  void map_information(PaddedMatrix& information);
  void differentiate(std::span<const double> x, PaddedMatrix& information);

  Objective& inner_;
  const LinearMap& map_;
  std::vector<double> scales_;
  PaddedMatrix full_;
};

}  // namespace hopfit
