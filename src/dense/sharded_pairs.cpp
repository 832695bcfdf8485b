#include "dense/sharded_pairs.hpp"

#include <algorithm>
#include "dense/centring.hpp"

namespace hopfit {
namespace {

struct PairsCommand {
  enum class Verb : std::uint8_t { kStart, kRestore, kStep, kSave, kFinish };

  Verb verb = Verb::kStart;
  StepOrder order{};
};

void command_all(Peers& peers, const PairsCommand& command) {
  peers.send_to_each(1, peers.size(), to_bytes(command));
}

template <class Real>
void follow_commands(Peers& peers) {
  using enum PairsCommand::Verb;
  const auto design = from_bytes<PairwiseDesign>(peers.receive(0));
  const DenseTiling tiling(design, sizeof(Real));
  const Division division(tiling, peers.size());
  const std::size_t rank = peers.rank();
  RankShare<Real> share(design, tiling, peers);
  for (std::size_t slab = division.first_slab(rank); slab <= division.last_slab(rank); ++slab)
    share.add_slab(from_bytes<Slab>(peers.receive(0)));
  for (PairsCommand command; command.verb != kFinish;) {
    command = from_bytes<PairsCommand>(peers.receive(0));
    if (command.verb == kStart) share.start();
    if (command.verb == kRestore) std::ranges::copy(peers.receive(0), share.state().begin());
    if (command.verb == kStep) peers.send(0, to_bytes(share.step(command.order)));
    if (command.verb == kSave) peers.send(0, Bytes(share.state().begin(), share.state().end()));
  }
  share.end_steps();
  std::vector<std::vector<Real>> tables(division.first_pair(rank + 1) - division.first_pair(rank));
  parallel_for(tables.size(),
               [&](std::size_t i) { tables[i] = share.tables(division.first_pair(rank) + i); });
  peers.send(0, to_bytes(tables));
}

template <class Real>
const bool kPairsAreFollowed = register_follower(ShardedPairs<Real>::kKind, follow_commands<Real>);

}  // namespace

template <class Real>
ShardedPairs<Real>::ShardedPairs(const PairwiseProblem& problem, const DenseTiling& tiling, Peers& peers)
    : design_(problem.design),
      tiling_(tiling),
      peers_(peers),
      division_(tiling, peers.size()),
      own_(design_, tiling, peers) {
  static_cast<void>(kPairsAreFollowed<Real>);
  const std::size_t tiles = tiling.tiles.size();
  if (peers.size() > 1) peers.send_to_each(1, peers.size(), to_bytes(design_));
  for (std::size_t slab = 0; slab < tiling.slabs(); ++slab) {
    const std::size_t first = std::max<std::size_t>(1, division_.rank_of_unit(slab * tiles));
    const std::size_t end = division_.rank_of_unit((slab + 1) * tiles - 1) + 1;
    if (first < end) peers.send_to_each(first, end, to_bytes(Slab(problem, tiling, slab)));
  }
  peers.flush();
  for (std::size_t slab = 0; slab <= division_.last_slab(0); ++slab)
    own_.add_slab(Slab(problem, tiling, slab));
}

template <class Real>
void ShardedPairs<Real>::start() {
  command_all(peers_, {PairsCommand::Verb::kStart});
  own_.start();
}

template <class Real>
StepSums ShardedPairs<Real>::step(const StepOrder& order) {
  command_all(peers_, {PairsCommand::Verb::kStep, order});
  StepSums total;
  double loss = 0;
  for (std::size_t rank = 0; rank < peers_.size(); ++rank) {
    const RankSums sums = rank == 0 ? own_.step(order) : from_bytes<RankSums>(peers_.receive(rank));
    for (const double part : sums.losses) loss += part;
    for (const StepSums& bundle : sums.bundles) total.add(bundle);
  }
  total.objective += loss;
  return total;
}

template <class Real>
std::size_t ShardedPairs<Real>::bytes_on(std::size_t rank) const {
  std::size_t bytes = 0;
  for (std::size_t pair = division_.first_pair(rank); pair < division_.first_pair(rank + 1); ++pair)
    bytes += PairBlock<Real>::bytes(tiling_.pairs[pair]);
  return bytes;
}

template <class Real>
std::size_t ShardedPairs<Real>::state_bytes() const {
  std::size_t total = 0;
  for (const TilePair& pair : tiling_.pairs) total += PairBlock<Real>::bytes(pair);
  return total;
}

template <class Real>
void ShardedPairs<Real>::transfer(ByteReader& reader) {
  command_all(peers_, {PairsCommand::Verb::kRestore});
  reader.raw(own_.state().data(), own_.state().size());
  for (std::size_t rank = 1; rank < peers_.size(); ++rank) {
    Bytes state(bytes_on(rank));
    reader.raw(state.data(), state.size());
    peers_.send(rank, std::move(state));
    peers_.flush();
  }
}

template <class Real>
void ShardedPairs<Real>::transfer(ByteWriter& writer) {
  writer.expect(state_bytes());
  writer.raw(own_.state().data(), own_.state().size());
  constexpr std::size_t kMostAhead = 64
                                     << 20;  // bytes asked for at once, since a waiting rank is slow to wake
  std::size_t ahead = 0;
  for (std::size_t rank = 1, asked = 1; rank < peers_.size(); ++rank) {
    for (; asked < peers_.size() && ahead < kMostAhead; ahead += bytes_on(asked++))
      peers_.send(asked, to_bytes(PairsCommand{PairsCommand::Verb::kSave}));
    const Bytes state = peers_.receive(rank);
    ahead -= bytes_on(rank);
    writer.raw(state.data(), state.size());
  }
}

template <class Real>
Ragged<double> ShardedPairs<Real>::finish(const TableSink<Real>& sink) {
  command_all(peers_, {PairsCommand::Verb::kFinish});
  peers_.flush();
  own_.end_steps();
  Ragged<double> fields;
  for (std::size_t site = 0; site < design_.sites(); ++site)
    fields.push_back(std::vector<double>(design_.levels(site)));
  Ragged<double> shifts = fields;
  std::size_t pair = 0;
  for (; pair < division_.first_pair(1); ++pair)
    take_tables(tiling_.pairs[pair], own_.tables(pair), sink, fields, shifts);
  for (std::size_t rank = 1; rank < peers_.size(); ++rank) {
    for (const auto& tables : from_bytes<std::vector<std::vector<Real>>>(peers_.receive(rank)))
      take_tables(tiling_.pairs[pair++], tables, sink, fields, shifts);
  }
  for (const SiteBasis& site : tiling_.sites)
    site.add_centred_share(shifts[site.site], fields.edit(site.site));
  return fields;
}

template <class Real>
void ShardedPairs<Real>::take_tables(const TilePair& pair, std::span<const Real> tables,
                                     const TableSink<Real>& sink, Ragged<double>& fields,
                                     Ragged<double>& shifts) const {
  check_cancelled();
  const auto low_sites = tiling_.sites_of(tiling_.tiles[pair.low]);
  const auto high_sites = tiling_.sites_of(tiling_.tiles[pair.high]);
  std::vector<Real> turned;
  PairBlock<Real>(design_, tiling_, pair, nullptr).for_each_pair([&](std::size_t low, std::size_t high) {
    const SiteBasis& first = low_sites[low];
    const SiteBasis& second = high_sites[high];
    const std::span<const Real> table = tables.first(first.levels * second.levels);
    tables = tables.subspan(table.size());
    uncentre_fields(table, design_.frequencies[first.site], design_.frequencies[second.site],
                    shifts.edit(first.site), shifts.edit(second.site));
    if (first.site < second.site) return sink(first.site, second.site, table);
    turned.resize(table.size());
    for (std::size_t cell = 0; cell < table.size(); ++cell)
      turned[cell] = table[cell % first.levels * second.levels + cell / first.levels];
    sink(second.site, first.site, turned);
  });
  if (!pair.is_diagonal()) return;
  auto centred = tables.begin();
  for (const SiteBasis& site : low_sites) {
    for (double& field : fields.edit(site.site)) field += *centred++;
  }
}

template class ShardedPairs<float>;
template class ShardedPairs<double>;

}  // namespace hopfit
