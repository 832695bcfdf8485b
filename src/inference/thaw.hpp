#pragma once

#include <span>
#include <vector>

#include "inference/gibbs_chains.hpp"

namespace hopfit {

/// Joint moves for chains on a whole model, in which strongly tied variables would freeze.
///
/// Such a group spends its time in a few patterns of levels. A chain whose group is in one of the commonest
/// is redrawn among them, given its other values. That is a Gibbs step, whatever the size of the group.
class Thaw {
 public:
  Thaw() = default;
  /// Takes the patterns from `examples`, and leaves out the variables that it holds.
  Thaw(const TermSet& terms, std::span<const double> parameters, const GibbsChains& examples);

  void redraw(GibbsChains& chains) const;
  /// Sweeps, and redraws after each.
  void sweep(GibbsChains& chains, int sweeps) const;

 private:
  struct Group {
    std::vector<VariableId> variables;
    std::vector<std::vector<Level>> patterns;

    BlockPlane chains_in(std::span<const Level> pattern, const GibbsChains& chains) const;
    bool find_patterns(const GibbsChains& examples);
    void set(std::span<const Level> pattern, const BlockPlane& chosen, GibbsChains& chains) const;
    std::vector<double> weights(GibbsChains& chains, const BlockPlane& open) const;
    std::size_t period(const FullConditionals& conditionals) const;
    void redraw(GibbsChains& chains) const;
  };

  std::vector<Group> groups_;
};

}  // namespace hopfit
