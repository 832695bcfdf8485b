#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/aligned.hpp"
#include "inference/junction_tree.hpp"
#include "model/distribution.hpp"

namespace hopfit {

/// The plan of inference in p(interior | buffer), for every region of one shape.
///
/// The interior part of a term is a factor, and the factor's non-baseline cells are its features. The buffer
/// part supplies covariates, which are 0 or 1 in each pattern. A parameter pairs a feature with a covariate.
struct ConditionalPlan {
  struct Factor {
    TermId term = kNoTerm;
    std::vector<std::uint32_t> feature_cells;
    std::uint32_t first_feature = 0;  ///< among all factors' features
    /// The constant 1, and then the buffer's. Each is an index into the slots from `covariates` on.
    std::vector<std::uint32_t> covariates;
    /// Each group of covariates comes from one term, so that a pattern has at most one of them.
    std::vector<std::uint32_t> group_ends;
    std::uint32_t first_group = 0;          ///< among all factors' groups
    std::vector<std::uint32_t> parameters;  ///< by feature, then covariate; counted from `first_parameter`
    /// For a main effect, where its levels start among those of all interior variables.
    std::uint32_t first_level = kNoLevels;
    /// Whether its covariates are looked up rather than masked, and where its table then starts.
    bool is_looked_up = false;
    std::size_t first_in_table = 0;

    /// Whether it is the same in every pattern, even with clamps.
    bool is_fixed() const { return covariates.size() == 1 && first_level == kNoLevels; }
    std::size_t features() const { return feature_cells.size(); }
    std::size_t table_size() const { return whole_octets(features()) * (covariates.size() + 1); }
    /// What PatternPlanes::holding has where none of the group's covariates holds.
    std::size_t idle_covariate(std::size_t group) const { return group <= 1 ? 0 : covariates.size(); }
    std::uint32_t parameter(std::size_t feature, std::size_t covariate) const {
      return parameters[feature * covariates.size() + covariate];
    }
  };
  static constexpr std::uint32_t kNoLevels = ~0U;

  /// The terms that lie wholly in the buffer must come first, and `ruled_out` holds only interior variables.
  ConditionalPlan(const TermSet& terms, const std::vector<bool>& interior,
                  std::span<const ImpossibleCells> ruled_out = {});

  TermId first_term = 0;            ///< the first that touches the interior
  std::size_t first_parameter = 0;  ///< its offset; each earlier parameter's feature is a covariate
  std::size_t parameter_count = 0;  ///< from there on
  std::uint32_t feature_count = 0, group_count = 0, level_count = 0;
  std::vector<Factor> factors;     ///< in step with tree.factors
  Ragged<std::size_t> impossible;  ///< the zeros of the tree's further factors, whose other cells are 1
  JunctionTree tree;
  std::size_t cells = 0;  ///< in the tree's nodes
  /// By node: how many of its inputs can vary with the pattern. They come first.
  std::vector<std::uint32_t> varying_inputs;
  bool has_fixed_inputs = false;
  std::size_t table_size = 0;  ///< of all the factors that are looked up

  // Slots after the tree's own.
  Slot covariates = 0;
  Slot one() const { return covariates + static_cast<Slot>(first_parameter); }
  Slot slot_count() const { return one() + 1; }
};

}  // namespace hopfit
