#pragma once

#include <span>
#include <vector>

#include "dense/pair_block.hpp"
#include "dense/tile_pass.hpp"
#include "machine/parallel_for.hpp"
#include "model/peers.hpp"

namespace hopfit {

/// Which rank does what. Each has a run of units, and a run of the pairs of tiles, whose parameters it keeps.
/// Those come in a fixed number of bundles, which are summed in order.
class Division {
 public:
  /// Keeps a reference.
  Division(const DenseTiling& tiling, std::size_t ranks)
      : tiling_(tiling), ranks_(ranks), bundles_(std::min(tiling.pairs.size(), kMostBundles)) {}

  std::size_t first_unit(std::size_t rank) const { return part_start(tiling_.units(), ranks_, rank); }
  std::size_t rank_of_unit(std::size_t unit) const { return part_holding(tiling_.units(), ranks_, unit); }
  std::size_t first_slab(std::size_t rank) const { return first_unit(rank) / tiling_.tiles.size(); }
  std::size_t last_slab(std::size_t rank) const { return (first_unit(rank + 1) - 1) / tiling_.tiles.size(); }

  std::size_t bundle_of_pair(std::size_t pair) const {
    return part_holding(tiling_.pairs.size(), bundles_, pair);
  }
  std::size_t rank_of_pair(std::size_t pair) const {
    return part_holding(bundles_, ranks_, bundle_of_pair(pair));
  }
  std::size_t first_pair(std::size_t rank) const {
    return part_start(tiling_.pairs.size(), bundles_, part_start(bundles_, ranks_, rank));
  }

 private:
  static constexpr std::size_t kMostBundles = 256;

  const DenseTiling& tiling_;
  std::size_t ranks_, bundles_;
};

struct RankSums {
  std::vector<double> losses;     ///< by unit
  std::vector<StepSums> bundles;  ///< whose objective is the tables' penalty

  template <class Archive>
  void transfer(Archive& archive) {
    archive(losses, bundles);
  }
};

/// One rank's part of a fit. A pair's parameters go by mail to the units of its two tiles, which turn them
/// into their gradient where they lie, and send the mail back.
template <class Real>
class RankShare {
 public:
  /// Keeps references.
  RankShare(const PairwiseDesign& design, const DenseTiling& tiling, Peers& peers);

  /// For each slab that the rank's units read, in order.
  void add_slab(const Slab& slab);
  void start();
  /// All that start() and step() have made. In rank order, the bytes are the same on any number of ranks.
  std::span<std::byte> state() { return {memory_.data(), offsets_.back()}; }

  /// Every rank calls this at once.
  RankSums step(const StepOrder& order);
  /// Frees the rows and the mail, after which only what follows may be called.
  void end_steps();
  /// Of one of its own pairs of tiles.
  std::vector<Real> tables(std::size_t pair) const;

 private:
  struct Address {
    std::size_t rank = 0, offset = 0;
  };

  void address_mail();
  Real* at(const Address& address) {
    return reinterpret_cast<Real*>(mail_[address.rank].data()) + address.offset;
  }
  PairBlock<Real> block(std::size_t own) const;
  template <class Visit>
  void for_each_piece(std::size_t own, const Visit& visit);
  std::vector<double> run_units();

  const PairwiseDesign& design_;
  const DenseTiling& tiling_;
  Peers& peers_;
  const Division division_;
  const TileBases<Real> bases_;
  const std::size_t first_unit_, first_pair_;
  Sharing sharing_;

  std::vector<std::vector<DenseBlock>> slabs_;
  Aligned<std::byte> memory_;
  std::vector<std::size_t> offsets_{0};  // by own pair, in memory_

  std::vector<Bytes> mail_;                           // by the other rank
  std::vector<std::size_t> outgoing_, incoming_;      // the numbers in the mail to each rank, and from it
  Ragged<Address> pieces_of_pair_;                    // by slab, then low and high
  std::vector<std::vector<Address>> pieces_of_unit_;  // by the other tile
};

}  // namespace hopfit
