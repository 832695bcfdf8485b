#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "inference/sampling/gibbs_chains.hpp"
#include "inference/score_kernels.hpp"

// A mode of a group of variables is stood for by its centre: a distribution in which they are independent. A
// bridge anneals between a centre and the model, given the other variables, through model^b * centre^(1 - b).
namespace hopfit {

/// Sorts the running rows by centre, with a plane for each.
using Tags = std::vector<BlockPlane>;

/// Row r gets centre r % count.
Tags even_tags(std::size_t count, std::size_t rows);

/// How often the rows of each tag have had each level of a group's variables.
class LevelTally {
 public:
  LevelTally(std::vector<VariableId> variables, std::size_t tags, const FullConditionals& conditionals);
  void add(const GibbsChains& chains, const Tags& tags);
  /// Those shares, with `smoothing` added to each count.
  Centres centres(double smoothing) const;

 private:
  std::vector<VariableId> variables_;
  std::size_t tags_;
  std::vector<std::size_t> first_level_{0};
  std::vector<double> counts_;  // by variable, tag and level
};

/// The values that a group has now, so that some rows can be put back.
class SavedGroup {
 public:
  SavedGroup(GibbsChains& chains, std::span<const VariableId> variables);
  void restore(const BlockPlane& rows);

 private:
  GibbsChains& chains_;
  std::span<const VariableId> variables_;
  std::vector<BlockPlane> planes_;
};

/// Each row's log-probability of its free values under each centre.
struct CentreScores {
  CentreScores(const Centres& centres, GibbsChains& chains);

  double of(std::size_t centre, std::size_t row) const { return logs[centre * kBlockRows + row]; }
  /// The logarithm of the centre's share in their sum.
  double log_share(std::size_t centre, std::size_t row) const;
  /// Each row's likeliest centre.
  Tags nearest() const;

  std::size_t count, rows;
  std::vector<float> logs;
};

/// The work of one of the group's sweeps on a bridge, in the weights that a plain sweep reads.
double bridge_cost(const Centres& centres, const FullConditionals& conditionals);

/// One journey of some chains over the bridge. Keeps references to both arguments.
class Bridge {
 public:
  Bridge(const Centres& centres, GibbsChains& chains);

  /// One sweep of the group, at this power.
  void sweep(const Tags& tags, double power, bool backwards = false);
  /// A sweep at power 1 that keeps no account, and so is several times as quick. It ends the journey.
  void sweep_under_model();
  /// Draws the group from each row's centre, and anneals to the model in `steps`. Returns the logarithms of
  /// the importance weights (Neal 2001), whose mean is Z over the weight of the state where the journey
  /// began.
  BlockValues climb(const Tags& tags, int steps);
  /// The same path backwards, as a journey's first part, with the weights that a climb along it would have.
  BlockValues descend(const Tags& tags, int steps, const CentreScores& scores);

 private:
  void add_step(int steps, BlockValues& logs) const;

  const Centres& centres_;
  GibbsChains& chains_;
  double sweep_seconds_;
  BlockValues gains_{}, centre_logs_{};
};

/// Draws the group from each row's centre, in the rows that have one.
void draw_from_centres(const Centres& centres, const Tags& tags, GibbsChains& chains);

/// The sampler's joint move, a tempered transition (Neal 1996): down to a centre near the row, over to a
/// random one, and up again, kept by Metropolis's rule. With one step it proposes straight from the centres.
/// Returns the mean chance of keeping a journey that came back by the same centre, which shows whether
/// `steps` suffice.
double jump(const Centres& centres, int steps, GibbsChains& chains);

/// The logarithm of a mean of importance weights, and how many equal ones they are worth.
struct MeanWeight {
  explicit MeanWeight(std::span<const double> logs);
  double log = -HUGE_VAL, effective = 0;
};

}  // namespace hopfit
