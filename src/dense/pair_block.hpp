#pragma once

#include <span>
#include <vector>

#include "dense/parameter_kernels.hpp"
#include "dense/tiling.hpp"

namespace hopfit {

/// The parameters of one TilePair. A view, like the ParameterBlock that it holds.
template <class Real>
class PairBlock {
 public:
  static std::size_t padded_size(const TilePair& pair) {
    return round_up(pair.size(), ParameterBlock<Real>::kUnit);
  }
  static std::size_t bytes(const TilePair& pair) {
    return padded_size(pair) * ParameterBlock<Real>::kBytesEach;
  }

  PairBlock(const PairwiseDesign& design, const DenseTiling& tiling, const TilePair& pair, std::byte* memory)
      : parameters{memory, padded_size(pair)},
        design_(design),
        pair_(pair),
        low_(tiling.tiles[pair.low]),
        high_(tiling.tiles[pair.high]),
        low_sites_(tiling.sites_of(low_)),
        high_sites_(tiling.sites_of(high_)) {}

  /// At independence, with no history.
  void start() const;
  /// Writes the piece that the low or high tile's TilePass reads. A diagonal block has only the first.
  void write_piece(bool for_high, Real* piece) const;
  /// Adds what that pass left there.
  void add_piece(bool from_high, const Real* piece, Real* gradient) const;
  /// Sets `gradient` to that of the tables' penalty, which it returns.
  double penalise(Real* gradient) const;
  /// Appends the tables by level, in the order of for_each_pair(), and then any centred fields.
  void append_tables(std::vector<Real>& out) const;

  /// Calls visit(low lane, high lane) for each pair of sites.
  template <class Visit>
  void for_each_pair(const Visit& visit) const {
    for (std::size_t high = 0; high < high_.sites; ++high) {
      for (std::size_t low = 0; low < (pair_.is_diagonal() ? high : low_.sites); ++low) visit(low, high);
    }
  }

  ParameterBlock<Real> parameters;

 private:
  double strength(std::size_t low, std::size_t high) const {
    return design_.penalty.strength(low_sites_[low].site, high_sites_[high].site);
  }
  void start_fields() const;

  const PairwiseDesign& design_;
  const TilePair& pair_;
  const SiteTile &low_, &high_;
  std::span<const SiteBasis> low_sites_, high_sites_;
};

}  // namespace hopfit
