#pragma once

#include <span>
#include <vector>

#include "model/graph.hpp"

namespace hopfit {

/// Cuts a large, sparse model into compact tiles that share no term. While the variables between them are
/// held, the tiles are independent, so each can take many Gibbs sweeps on its own. The cuts come in layers,
/// to be used in turn, and no variable is held in all of them.
class Tiling {
 public:
  static constexpr std::size_t kLayers = 3;
  static constexpr std::size_t kFewestVariables = 4096;

  Tiling() = default;
  /// It has no tile if the model is small, or if too many variables would be held.
  explicit Tiling(const TermSet& terms);

  /// In each layer.
  std::size_t tile_count() const { return free_.size() / kLayers; }
  /// The variables that move, ascending. Tiles are numbered through all the layers.
  std::span<const VariableId> free(std::size_t tile) const { return free_[tile]; }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(free_);
  }

 private:
  Ragged<VariableId> free_;
};

/// What a tile needs of the whole model. Each list is ascending.
struct TileIndex {
  /// `first_planes` are the whole model's, as in FullConditionals.
  TileIndex(const TermSet& whole, std::span<const std::uint32_t> first_planes,
            std::span<const VariableId> free);

  /// Its terms as a model of their own, whose planes and parameters are in the order below.
  TermSet own_terms(const TermSet& whole) const;

  std::vector<TermId> terms;          ///< those with a free variable, and their subterms
  std::vector<VariableId> variables;  ///< of those
  std::vector<bool> is_free;          ///< in step with `variables`
  std::vector<std::uint32_t> planes, parameters;
  std::vector<std::uint32_t> free_planes;  ///< as places in `planes`
};

}  // namespace hopfit
