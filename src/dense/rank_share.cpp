#include "dense/rank_share.hpp"

namespace hopfit {

template <class Real>
RankShare<Real>::RankShare(const PairwiseDesign& design, const DenseTiling& tiling, Peers& peers)
    : design_(design),
      tiling_(tiling),
      peers_(peers),
      division_(tiling, peers.size()),
      bases_(tiling),
      first_unit_(division_.first_unit(peers.rank())),
      first_pair_(division_.first_pair(peers.rank())),
      mail_(peers.size()) {
  constexpr std::size_t kBytesWorthThreads = 1 << 20;
  for (std::size_t pair = first_pair_; pair < division_.first_pair(peers.rank() + 1); ++pair)
    offsets_.push_back(offsets_.back() + PairBlock<Real>::bytes(tiling.pairs[pair]));
  memory_.reserve(offsets_.back());
  sharing_ = Sharing::only_if(offsets_.back() > kBytesWorthThreads);
  address_mail();
}

// Both ends go through all pieces in the same order, so the mail needs no labels.
template <class Real>
void RankShare<Real>::address_mail() {
  const std::size_t own = peers_.rank();
  const std::size_t tiles = tiling_.tiles.size();
  outgoing_.assign(peers_.size(), 0);
  incoming_ = outgoing_;
  pieces_of_unit_.assign(division_.first_unit(own + 1) - first_unit_, std::vector<Address>(tiles));
  for (std::size_t p = 0; p < tiling_.pairs.size(); ++p) {
    const TilePair& pair = tiling_.pairs[p];
    const std::size_t keeper = division_.rank_of_pair(p);
    const auto post = [&](std::size_t unit, std::size_t other_tile) {
      const std::size_t reader = division_.rank_of_unit(unit);
      if (keeper == own)
        pieces_of_pair_.add({reader, std::exchange(outgoing_[reader], outgoing_[reader] + pair.size())});
      if (reader != own) return;
      pieces_of_unit_[unit - first_unit_][other_tile] = {keeper, incoming_[keeper]};
      incoming_[keeper] += pair.size();
    };
    for (std::size_t slab = 0; slab < tiling_.slabs(); ++slab) {
      post(slab * tiles + pair.low, pair.high);
      if (!pair.is_diagonal()) post(slab * tiles + pair.high, pair.low);
    }
    if (keeper == own) pieces_of_pair_.end_list();
  }
}

template <class Real>
PairBlock<Real> RankShare<Real>::block(std::size_t own) const {
  return {design_, tiling_, tiling_.pairs[first_pair_ + own], memory_.data() + offsets_[own]};
}

// Calls visit(whether it is the high tile's, the piece).
template <class Real>
template <class Visit>
void RankShare<Real>::for_each_piece(std::size_t own, const Visit& visit) {
  const bool has_two_tiles = !tiling_.pairs[first_pair_ + own].is_diagonal();
  const auto pieces = pieces_of_pair_[own];
  for (std::size_t i = 0; i < pieces.size(); ++i) visit(has_two_tiles && i % 2 == 1, at(pieces[i]));
}

template <class Real>
void RankShare<Real>::add_slab(const Slab& slab) {
  auto& blocks = slabs_.emplace_back(round_up(slab.columns.rows(), kDenseRows) / kDenseRows);
  parallel_for(blocks.size(), [&](std::size_t b) { blocks[b] = DenseBlock(slab, b * kDenseRows, tiling_); });
}

template <class Real>
void RankShare<Real>::start() {
  parallel_for(
      pieces_of_pair_.size(), [&](std::size_t own) { block(own).start(); }, sharing_);
}

template <class Real>
RankSums RankShare<Real>::step(const StepOrder& order) {
  const auto make_room = [] { return Aligned<Real>(); };
  std::vector<StepSums> sums(pieces_of_pair_.size());
  const auto move_and_post = [&](Aligned<Real>& room, std::size_t own) {
    const PairBlock<Real> pair = block(own);
    pair.parameters.take_step(order, room.reserve(pair.parameters.size), sums[own]);
    for_each_piece(own, [&](bool is_high, Real* piece) { pair.write_piece(is_high, piece); });
  };
  const auto collect = [&](Aligned<Real>& room, std::size_t own) {
    const PairBlock<Real> pair = block(own);
    sums[own].objective = pair.penalise(room.reserve(pair.parameters.size));
    for_each_piece(own,
                   [&](bool is_high, const Real* piece) { pair.add_piece(is_high, piece, room.data()); });
    pair.parameters.take_gradient(order, room.data(), sums[own]);
  };

  for (std::size_t rank = 0; rank < mail_.size(); ++rank) mail_[rank].resize(outgoing_[rank] * sizeof(Real));
  parallel_for_with(sums.size(), make_room, move_and_post, sharing_);
  peers_.exchange(mail_, [&](std::size_t rank) { return incoming_[rank] > 0; });
  RankSums result{run_units(), {}};
  peers_.exchange(mail_, [&](std::size_t rank) { return outgoing_[rank] > 0; });
  parallel_for_with(sums.size(), make_room, collect, sharing_);

  for (std::size_t own = 0; own < sums.size(); ++own) {
    const std::size_t bundle =
        division_.bundle_of_pair(first_pair_ + own) - division_.bundle_of_pair(first_pair_);
    result.bundles.resize(bundle + 1);
    result.bundles.back().add(sums[own]);
  }
  return result;
}

template <class Real>
std::vector<double> RankShare<Real>::run_units() {
  const std::size_t tiles = tiling_.tiles.size();
  std::vector<double> losses(pieces_of_unit_.size());
  const auto run_unit = [&](TilePass<Real>& pass, std::size_t own) {
    std::vector<Real*> pieces(tiles);
    std::ranges::transform(pieces_of_unit_[own], pieces.begin(),
                           [&](const Address& piece) { return at(piece); });
    const std::size_t unit = first_unit_ + own;
    losses[own] = pass.run(unit % tiles, slabs_[unit / tiles - first_unit_ / tiles], pieces, unit < tiles);
  };
  parallel_for_with(
      losses.size(), [&] { return TilePass<Real>(design_, tiling_, bases_); }, run_unit);
  return losses;
}

template <class Real>
void RankShare<Real>::end_steps() {
  slabs_.clear();
  mail_.clear();
}

template <class Real>
std::vector<Real> RankShare<Real>::tables(std::size_t pair) const {
  std::vector<Real> found;
  block(pair - first_pair_).append_tables(found);
  return found;
}

template class RankShare<float>;
template class RankShare<double>;

}  // namespace hopfit
