#pragma once

#include <memory>
#include <span>
#include <vector>

#include "inference/sampling/gibbs_chains.hpp"
#include "model/coding.hpp"

namespace hopfit {

/// Moves a large model's chains tile by tile (see Tiling), on all ranks and threads. A tile's chains and
/// parameters go out and come back with each pass, so the workers keep only what they can make again.
///
/// The chains must hold no value. Passes with successive `turn`s use the layers of tiles in turn.
class TiledChains {
 public:
  /// Of refinement in one pass. Meanwhile the held variables do not answer the steps, so they must be few.
  static constexpr int kSteps = 5;

  /// Null if the model does not fall into tiles. Keeps references.
  static std::unique_ptr<TiledChains> of(const TermSet& terms, const Frequencies& frequencies);
  virtual ~TiledChains() = default;

  /// Gibbs sweeps under these parameters. A mode that spans many tiles lasts longer than under plain ones.
  virtual void sweep(GibbsChains& chains, std::span<const double> parameters, int turn, int sweeps) const = 0;

  /// As for turn_into_step() and gradient_at().
  struct Steps {
    std::span<const double> targets, variances;
    double length = 0;
  };
  /// Takes kSteps steps in the terms that have a free variable. Returns the change in the parameters.
  virtual std::vector<double> step(GibbsChains& chains, std::span<const double> parameters, int turn,
                                   const Steps& steps) const = 0;
};

}  // namespace hopfit
