#pragma once

#include <span>
#include <vector>

#include "inference/sampling/groups.hpp"
#include "inference/sampling/modes.hpp"

namespace hopfit {

/// What a Sampler may spend on its modes.
struct Effort {
  double work;             ///< in weights read by a block, on any one step of its preparation
  double share_tolerance;  ///< the standard error that will do for a mode's share
  bool is_thorough;  ///< costly jumps are made wherever they may help, and not only where nothing else does

  /// For each of many samplers on the way to an answer, which costs about as much as `sweeps` of a block.
  static Effort brisk(const FullConditionals& conditionals, double sweeps) {
    return {sweeps * conditionals.sweep_cost(), 0.04, false};
  }
};

/// Moves chains within and among the modes that a Sampler has found. It is all that another rank needs.
class ModeMoves {
 public:
  enum class Start : std::uint8_t {
    kIndependent,
    kProportional,  ///< each mode gets its share of the rows, to within one
    kHeaviest,      ///< a group without jumps starts in that mode alone, for measuring how the chains mix
  };
  /// Draws the free values uniformly, and then each group from its centres.
  void start(GibbsChains& chains, Start how = Start::kIndependent) const;
  /// Only draws the groups, which is quicker where jumps are costly.
  void place(GibbsChains& chains, Start how) const;
  /// Gibbs sweeps, each followed by the jumps that are due.
  void sweep(GibbsChains& chains, int sweeps) const;

  std::span<const ModalGroup> groups() const { return groups_; }
  bool has_jumps() const;
  /// Whether most of the model's `variables` form a large group whose modes no effort would weigh.
  bool is_mostly_unweighable(std::size_t variables) const;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(groups_);
  }

 protected:
  void make_jumps(GibbsChains& chains) const;

  std::vector<ModalGroup> groups_;
};

/// Draws from a model that may have several modes: every answer that is not exact comes from here.
///
/// A Pilot finds where plain Gibbs chains get stuck. Each such group gets the centres of its modes, chains
/// are shared among those by their weights, and jump() carries them from one to another. Where the pilot's
/// chains all meet, this is plain Gibbs sampling. A mode that none of the pilot's starts leads to stays
/// unseen.
class Sampler : public ModeMoves {
 public:
  /// `examples` hold what the chains will hold, under the conditionals of these terms and parameters. Their
  /// free values are among the pilot's starts. `pilot_rows` is 64 or 512.
  Sampler(const TermSet& terms, std::span<const double> parameters, GibbsChains& examples,
          const Effort& effort, std::size_t pilot_rows = GibbsChains::kNarrow);

  /// For an answer that is handed to the user. Its pilot is wide, unless the model is large.
  static Sampler thorough(const TermSet& terms, std::span<const double> parameters, GibbsChains examples);

  /// The work of one sweep, in weights read.
  double sweep_cost() const;
  /// The largest standard error of a mode's share that no jump corrects.
  double share_error() const;
  /// Whether Gibbs sweeps alone left the pilot's chains apart.
  bool is_slow() const { return is_slow_; }
  /// How long those took to meet, if they did.
  int pilot_sweeps() const { return pilot_.sweeps; }

 private:
  Sampler(const TermSet& terms, std::span<const double> parameters, const Group& tied, GibbsChains& examples,
          const Effort& effort, std::size_t pilot_rows);
  void add_region(const StuckRegion& region, GibbsChains& unheld, bool can_weigh);
  bool add_group(ModalGroup group, bool is_needed);
  double tune_jump(ModalGroup& group, bool is_needed);
  void space_jumps_out();

  Effort effort_;
  Pilot pilot_;
  bool is_slow_ = false;
};

/// Sorts `rows` among modes with these shares, each to within one row, by the uniform number `offset`.
Tags proportional_tags(std::span<const double> shares, std::size_t rows, double offset);

}  // namespace hopfit
