#include "inference/sampling/tiling.hpp"

#include <algorithm>
#include <numeric>

namespace hopfit {
namespace {

// Grows each tile breadth first. What it has reached but not passed is held.
class TileGrower {
 public:
  TileGrower(const Graph& graph, std::size_t tiles)
      : graph_(graph), tiles_(tiles), times_held_(graph.size()) {}

  /// Returns false if the tiles are too uneven, or hold too much.
  bool add_layer(Ragged<VariableId>& free) {
    constexpr double kLeastFreeShare = 0.65;
    choose_seeds();
    std::size_t free_count = 0;
    for (std::size_t tile = 0, left = graph_.size(); tile < tiles_; ++tile, left -= reached_.size()) {
      std::vector<VariableId> own = grow(tile + 1 < tiles_ ? left / (tiles_ - tile) : left + 1);
      if (own.empty() || own.size() * tiles_ > 4 * graph_.size()) return false;
      free_count += own.size();
      std::ranges::sort(own);
      free.push_back(own);
    }
    return static_cast<double>(free_count) >= kLeastFreeShare * static_cast<double>(graph_.size());
  }

 private:
  // Tiles start where earlier layers were cut.
  void choose_seeds() {
    seeds_.resize(graph_.size());
    std::iota(seeds_.begin(), seeds_.end(), 0);
    std::ranges::stable_partition(seeds_, [&](VariableId v) { return times_held_[v] > 0; });
    next_seed_ = 0;
    is_reached_.assign(graph_.size(), false);
  }

  void reach(VariableId v) {
    if (!is_reached_[v]) reached_.push_back(v);
    is_reached_[v] = true;
  }

  std::vector<VariableId> grow(std::size_t quota) {
    std::vector<VariableId> free;
    reached_.clear();
    for (std::size_t next = 0;; ++next) {
      const bool has_room = reached_.size() < quota;
      while (has_room && next == reached_.size() && next_seed_ < seeds_.size()) reach(seeds_[next_seed_++]);
      if (next == reached_.size()) return free;
      const VariableId v = reached_[next];
      if (has_room || times_held_[v] + 1U == Tiling::kLayers) {
        free.push_back(v);
        for (const VariableId w : graph_.neighbours(v)) reach(w);
      } else {
        ++times_held_[v];
      }
    }
  }

  const Graph& graph_;
  std::size_t tiles_, next_seed_ = 0;
  std::vector<std::uint8_t> times_held_;
  std::vector<bool> is_reached_;
  std::vector<VariableId> seeds_, reached_;
};

}  // namespace

// Small tiles can go to many ranks and stay in the cache, but more of their variables are held.
Tiling::Tiling(const TermSet& terms) {
  constexpr std::size_t kFewestTiles = 4;
  const std::size_t variables = terms.variable_count();
  if (variables < kFewestVariables) return;
  const Graph graph(terms);
  for (std::size_t tiles = variables / std::clamp<std::size_t>(variables / 256, 256, 4096);
       tiles >= kFewestTiles; tiles /= 4) {
    TileGrower grower(graph, tiles);
    std::size_t layers = 0;
    while (layers < kLayers && grower.add_layer(free_)) ++layers;
    if (layers == kLayers) return;
    free_.clear();
  }
}

TileIndex::TileIndex(const TermSet& whole, std::span<const std::uint32_t> first_planes,
                     std::span<const VariableId> free) {
  for (const VariableId v : free) {
    for (const TermId t : whole.containing(v)) {
      terms.push_back(t);
      // A subterm without v is that of a term that has nothing else besides v.
      const std::size_t place = std::ranges::find(whole[t], v) - whole[t].begin();
      if (whole[t].size() > 1) terms.push_back(whole.without(t, place));
    }
  }
  std::ranges::sort(terms);
  terms.erase(std::unique(terms.begin(), terms.end()), terms.end());
  for (const TermId t : terms) {
    if (whole[t].size() == 1) variables.push_back(whole[t][0]);
    for (std::size_t j = whole.offset(t); j < whole.offset(t + 1); ++j)
      parameters.push_back(static_cast<std::uint32_t>(j));
  }
  std::ranges::sort(variables);
  for (const VariableId v : variables) {
    is_free.push_back(std::ranges::binary_search(free, v));
    for (std::uint32_t plane = first_planes[v]; plane < first_planes[v + 1]; ++plane) {
      if (is_free.back()) free_planes.push_back(static_cast<std::uint32_t>(planes.size()));
      planes.push_back(plane);
    }
  }
}

TermSet TileIndex::own_terms(const TermSet& whole) const {
  std::vector<std::uint32_t> levels(variables.size());
  std::ranges::transform(variables, levels.begin(), [&](VariableId v) { return whole.levels(v); });
  Ragged<VariableId> own;
  for (const TermId t : terms) {
    for (const VariableId v : whole[t])
      own.add(static_cast<VariableId>(std::ranges::lower_bound(variables, v) - variables.begin()));
    own.end_list();
  }
  return {std::move(levels), std::move(own)};
}

}  // namespace hopfit
