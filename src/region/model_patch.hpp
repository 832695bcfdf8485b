#pragma once

#include <optional>

#include "region/region_batch.hpp"

namespace hopfit {

/// The part of a model that some vertices' regions can reach: all that a worker needs to plan them.
/// The master only copies it out, so it keeps the model's numbers, in no order.
struct ModelPatch {
  struct Vertex {
    std::uint32_t degree;  ///< in the whole model
    bool has_missing, stands_alone, keeps_prior;
  };

  std::vector<VariableId> variables;  ///< the owners first
  std::size_t owners = 0;
  std::vector<Vertex> vertices;  ///< these three in step with `variables`
  Ragged<char> names;
  Frequencies frequencies;
  std::vector<TermId> term_ids;  ///< of the terms that lie within `variables`
  Ragged<VariableId> terms;      ///< as places in `variables`
  int hops = 0;
  double observations = 0;
  Budget budget{1, 1};
  bool under_em = false;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(variables, owners, vertices, names, frequencies, term_ids, terms, hops, observations, budget,
            under_em);
  }
};

/// For one thread at a time. Keeps references.
class PatchCutter {
 public:
  PatchCutter(const RegionRules& rules, const Frequencies& frequencies);

  /// Nothing if it would have over `most` variables, or if a hub makes it dearer to cut than to plan.
  std::optional<ModelPatch> cut(std::span<const VariableId> owners, std::size_t most);

 private:
  bool gather(std::span<const VariableId> owners, std::size_t most, std::vector<VariableId>& variables);

  const RegionRules& rules_;
  const Frequencies& frequencies_;
  VertexSet within_;
  std::vector<VariableId> place_;  // by variable
};

struct PlannedPatch {
  RegionBatch regions;             ///< exactly what BatchPlanner makes from the whole model
  std::vector<VariableId> places;  ///< of regions.variables in the patch's
};

PlannedPatch plan_patch(const ModelPatch& patch);

}  // namespace hopfit
