#pragma once

#include <vector>

#include "inference/sampling/sampler.hpp"

namespace hopfit {

/// Keeps each mode's share of persistent chains equal to its share of the model while the parameters move,
/// in the groups that have no jumps to do so. A step d changes a mode's log-weight by the mean, in that mode,
/// of d times the features.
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

  void share_out(Balanced& group);

  GibbsChains& chains_;
  std::vector<Balanced> groups_;
};

}  // namespace hopfit
