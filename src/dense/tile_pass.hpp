#pragma once

#include <span>
#include <vector>

#include "data/aligned.hpp"
#include "dense/conditional_kernels.hpp"

namespace hopfit {

/// The sites' bases as the matrices that the kernels multiply by.
template <class Real>
struct TileBases {
  explicit TileBases(const DenseTiling& tiling);

  struct Response {
    std::vector<Real> to_logits, from_logits;
    std::vector<Real> symbols;    ///< of each column of logits; -1 for padding
    std::vector<Real> centrings;  ///< of each column of parameters
  };
  struct Predictor {
    std::size_t tile = 0, lane = 0;
    std::size_t code_before = 0, place = 0;  ///< digit d has code code_before + d place
    std::vector<Real> to_digits, from_digits;
    std::vector<Real> means, skipped;  ///< by component; the second is at digit 0
  };

  std::vector<Response> responses;    ///< by tile
  std::vector<Predictor> predictors;  ///< by site
};

/// One thread's room for the loss and gradient of a tile's conditionals.
///
/// A site's logits are U (c + sum_j Y_j U_j' x_j - the centrings times the mean of that sum), so its centred
/// field c hardly depends on the pairs' Y.
template <class Real>
class TilePass {
 public:
  /// Keeps references.
  TilePass(const PairwiseDesign& design, const DenseTiling& tiling, const TileBases<Real>& bases)
      : design_(design), tiling_(tiling), bases_(bases) {}

  /// pieces[t] has a row of this tile's columns for each column of tile t, and its own has the centred fields
  /// as one more. Replaces them by the gradient, and returns the loss, with the fields' penalty if asked.
  double run(std::size_t tile, std::span<const DenseBlock> blocks, std::span<Real* const> pieces,
             bool penalises);

 private:
  using Kernels = ConditionalKernels<Real>;

  void make_room();
  StridedRows<Real> rows_of(std::size_t site) const;
  void prefetch_after(std::size_t site) const;
  StridedRows<Real> codes_of(std::size_t site, Real* table) const;
  template <class Visit>
  void for_each_combination(bool ascending, const Visit& visit) const;
  void build_table();
  double add_block(const DenseBlock& block);
  double penalise_fields();
  void write_gradient();

  const PairwiseDesign& design_;
  const DenseTiling& tiling_;
  const TileBases<Real>& bases_;

  const SiteTile* tile_ = nullptr;
  const typename TileBases<Real>::Response* response_ = nullptr;
  std::span<Real* const> pieces_;
  Real* centred_fields_ = nullptr;
  std::size_t padded_columns_ = 0;
  Aligned<Real> table_, gradient_, logits_, middle_, wide_;
  std::vector<Real> fields_, constant_;  // in components, and then their gradients
};

}  // namespace hopfit
