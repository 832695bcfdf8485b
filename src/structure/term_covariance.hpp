#pragma once

#include <memory>
#include <span>

#include "structure/vertex_model.hpp"

namespace hopfit {

/// The covariance C of a vertex model's estimates, seen one term's block at a time.
class TermCovariance {
 public:
  /// Of a model that has just been fitted.
  static std::unique_ptr<TermCovariance> of(VertexModel& model);
  virtual ~TermCovariance() = default;

  /// Chooses the block of parameters for the calls below. Returns false if its covariance is singular.
  virtual bool choose(std::size_t first, std::size_t size) = 0;
  /// Multiplies a vector of the block's size by the inverse of its covariance.
  virtual void solve(std::span<double> block) = 0;
  /// Subtracts from all parameters the block's columns of C, times `block`.
  virtual void subtract_columns(std::span<const double> block, std::span<double> parameters) = 0;
  /// Makes C the covariance given the block.
  virtual void condition() = 0;
};

}  // namespace hopfit
