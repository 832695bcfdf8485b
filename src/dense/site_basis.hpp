#pragma once

#include <cstdint>
#include <vector>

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

  std::size_t site, levels, components, commonest = 0;
  bool has_missing, is_mostly_missing = false;
  std::vector<double> loadings;  ///< by component, then level
  // By component:
  std::vector<double> means;
  std::vector<double> variances;           ///< as a predictor, to which a missing value is all zeros
  std::vector<double> response_variances;  ///< as a response, to which it is no row
  std::vector<double> start;               ///< the field under independence
};

}  // namespace hopfit
