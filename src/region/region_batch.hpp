#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/coding.hpp"
#include "region/region_chooser.hpp"

namespace hopfit {

/// An owner is an interior vertex for which the region was chosen. The terms that hold one are reported.
enum class Role : std::uint8_t { kBuffer, kInterior, kOwner };

/// A region with its variables numbered from 0, in the model's order. Regions of one shape share a plan.
struct RegionShape {
  std::vector<std::uint32_t> levels;
  std::vector<Role> roles;
  Ragged<VariableId> terms;  ///< those that touch the interior, in the model's order

  bool operator==(const RegionShape&) const = default;
  struct Hash {
    std::size_t operator()(const RegionShape& shape) const;
  };
  template <class Archive>
  void transfer(Archive& archive) {
    archive(levels, roles, terms);
  }
};

/// Some regions, described so that a worker needs nothing of the model. Identical regions appear once.
struct RegionBatch {
  std::vector<VariableId> variables;   ///< all that the regions use
  Frequencies frequencies;             ///< in step with `variables`
  std::vector<std::uint32_t> degrees;  ///< likewise

  std::vector<RegionShape> shapes;
  std::vector<std::uint32_t> shape_of;    ///< by region
  Ragged<std::uint32_t> members;          ///< by region: its variables' places in `variables`
  Ragged<TermId> own_terms;               ///< by region: the model's terms that hold an owner, ascending
  std::vector<VariableId> shrunk;         ///< the owners whose regions were shrunk, ascending
  std::vector<std::uint8_t> keeps_prior;  ///< by region
  Ragged<float> starts;                   ///< by region, or empty: BatchEstimates::ends of an earlier fit

  std::size_t size() const { return shape_of.size(); }
  template <class Archive>
  void transfer(Archive& archive) {
    archive(variables, frequencies, degrees, shapes, shape_of, members, own_terms, shrunk, keeps_prior,
            starts);
  }
};

/// Chooses and describes the regions of batches of vertices. For one thread at a time.
class BatchPlanner {
 public:
  BatchPlanner(const RegionRules& rules, const Frequencies& frequencies);
  RegionBatch plan(std::span<const VariableId> vertices);

 private:
  void choose_regions(std::span<const VariableId> vertices, RegionBatch& batch);
  void describe(std::size_t region, std::span<const VariableId> owners, RegionBatch& batch);
  std::uint32_t place_in(RegionBatch& batch, VariableId v);

  const RegionRules& rules_;
  const Frequencies& frequencies_;
  RegionChooser chooser_;
  Ragged<VariableId> interiors_, buffers_;
  Ragged<TermId> terms_;
  std::vector<std::uint32_t> region_of_;  // by position in the batch
  std::unordered_map<RegionShape, std::uint32_t, RegionShape::Hash> shape_numbers_;
  RegionShape shape_;
  VertexSet placed_;
  std::vector<std::uint32_t> place_, local_;  // by variable
  std::vector<std::uint32_t> sorted_;
};

}  // namespace hopfit
