#pragma once

#include <vector>

#include "structure/evidence.hpp"
#include "structure/residuals.hpp"

namespace hopfit {

/// A term that a model lacks, with its score test.
struct Proposal {
  Partners partners;
  TermTest test{};
  double evidence = 0;
};

/// Score tests of candidate terms, given a model's terms and the candidates accepted since. Each indicator is
/// regressed on theirs, weighted by the rows' spread, so the steps need no refit.
class ForwardSteps {
 public:
  /// Keeps references to the model and its residuals.
  ForwardSteps(const VertexModel& model, const Residuals& residuals, std::span<const Partners> candidates);

  /// The statistics shrink from Pearson's towards the deviance, since rare cells would inflate them.
  Proposal test(std::size_t candidate);
  void accept(std::size_t candidate);

 private:
  /// Some consecutive planes. The first may mark missing rows, and is then allowed for but not tested.
  struct Block {
    Partners partners;
    std::size_t first, size;
    bool marks_missing;
  };

  Block add_planes(Partners partners);
  void take_scores(std::span<const Block> blocks);
  std::vector<double> inner_products(std::size_t plane);
  void regress_on(std::size_t plane);
  void load(const Block& block);
  double eliminate(std::size_t pivot, std::size_t size);
  double trend_statistic(const Block& block) const;
  double caution(const Block& block) const;
  double score(std::size_t level, std::size_t plane) const { return scores_[level * planes_.size() + plane]; }

  const VertexModel& model_;
  const Residuals& residuals_;
  std::span<const double> frequencies_;  // the vertex's
  std::vector<Block> candidates_;
  Columns products_;
  std::vector<const Word*> planes_;
  std::vector<std::pair<std::size_t, const KeyedPlanes*>> keyed_;  // where they start among those
  std::vector<double> spreads_;                                    // by plane
  std::vector<double> scores_;  // by level from 1 on, then plane; of what is left of the plane
  std::vector<std::vector<double>> coordinates_;  // by orthonormal regressor, then plane
  SlicedValues masked_;
  std::vector<double> gram_, block_scores_;  // of the block being tested, by its plane first
};

}  // namespace hopfit
