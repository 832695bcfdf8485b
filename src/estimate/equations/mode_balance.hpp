#pragma once

#include <vector>

#include "inference/sampling/sampler.hpp"

namespace hopfit {

/// Keeps each mode's share of some chains equal to its share of the model.
///
/// Chains that are already spread over modes which lead into each other know the shares better than a brief
/// weighing does. So they are moved only as far as the weights are certain. Where all modes are sealed and
/// well weighed, the shares then follow the parameters: a step d changes a mode's log-weight by the mean, in
/// that mode, of d times the features.
class ModeBalance {
 public:
  /// Keeps references to both, and shares the chains out.
  ModeBalance(const Sampler& sampler, GibbsChains& chains);

  bool is_needed() const { return !groups_.empty(); }
  /// `step` is made of the change in the parameters.
  void follow(const FullConditionals& step);

 private:
  struct Balanced {
    const Centres& centres;
    ModeWeights weights;
    Tags tags;  // the mode that each chain was put in, wherever it has wandered since
  };

  void share_out(Balanced& group, std::span<const double> shares);

  GibbsChains& chains_;
  std::vector<Balanced> groups_;
};

/// Does that once, and spreads the chains over the modes of the groups that have no weights.
void share_among_modes(const Sampler& sampler, GibbsChains& chains);

}  // namespace hopfit
