#pragma once

#include <span>

#include "estimate/cholesky.hpp"
#include "inference/feature_products.hpp"

namespace hopfit {

/// The means and covariances of all of a model's features, through its junction tree.
class WholeMoments {
 public:
  /// The tree must fit in kMostTreeCells.
  WholeMoments(const TermSet& terms, std::span<const ImpossibleCells> impossible);
  WholeMoments(const WholeMoments&) = delete;
  WholeMoments& operator=(const WholeMoments&) = delete;

  /// Returns `total` times log Z, and sets `expected` to its gradient. Unless it is null, the upper triangle
  /// of `information`, which holds zeros, gets its second derivatives.
  double take(const double* parameters, double total, double* expected, PaddedMatrix* information);

 private:
  template <class Visit>
  void for_each_generator(const Visit& visit) const;
  CellFeatures cell_features() const;
  std::vector<double> means_in(const Beliefs& beliefs) const;

  Distribution model_;
  Factors factors_;
  ExactInference inference_;
};

}  // namespace hopfit
