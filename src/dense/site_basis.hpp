#pragma once

#include <cstdint>
#include <vector>

#include <span>
#include "dense/pairwise.hpp"

namespace hopfit {

/// The principal components U of one site's indicators. A pair's table is U_i Y U_j', and were the sites
/// independent, the information about Y would be diagonal.
struct SiteBasis {
  SiteBasis(const PairwiseDesign& design, std::size_t which);

  double loading(std::size_t level, std::size_t component) const {
    return loadings[component * levels + level];
  }
  /// Symbol 0 is the commonest level; the others follow in order.
  std::size_t level_of(std::size_t symbol) const {
    return symbol == 0 ? commonest : symbol - (symbol <= commonest ? 1 : 0);
  }
  /// Adds to `field` the part of `shift` that centring makes. Both are by level.
  void add_centred_share(std::span<const double> shift, std::span<double> field) const;

  std::size_t site, levels, components, commonest = 0;
  bool has_missing, is_mostly_missing = false;
  std::vector<double> loadings;  ///< by component, then level
  // By component:
  std::vector<double> means;
  std::vector<double> variances;           ///< as a predictor, to which a missing value is all zeros
  std::vector<double> response_variances;  ///< as a response, to which it is no row
  std::vector<double> start;               ///< the field under independence
  std::vector<double> field_curvatures;    ///< of the loss and the field's penalty together
  /// The loss's share of that. The loss would have the field centred, and its penalty would have it plain, so
  /// a field that is centred by this share hardly depends on the pairs.
  std::vector<double> centrings;
};

}  // namespace hopfit
