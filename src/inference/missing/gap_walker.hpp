#pragma once

#include <span>
#include <vector>

#include "inference/sampling/gibbs_chains.hpp"
#include "model/factors.hpp"

// A gap is a connected set of one row's open values, such as the missing ones. Given the row's other values,
// its gaps are independent, and most are tiny.
namespace hopfit {

/// A model's factors, with those of each variable at hand.
struct LinkedFactors : Factors {
  explicit LinkedFactors(const Distribution& model);

  /// Of each variable of the factor's scope, in its table.
  const std::uint32_t* strides_of(std::size_t factor) const { return &strides[scopes.start(factor)]; }

  Ragged<std::uint32_t> holding;  ///< by variable
  std::vector<std::uint32_t> strides;
};

/// Visits the gaps in a block of rows, in an order that depends only on which values are open.
class GapWalker {
 public:
  static constexpr VariableId kOutside = ~VariableId{0};

  /// `open` has a plane for each variable. Keeps references to the other two.
  GapWalker(const LinkedFactors& factors, GibbsChains& rows, std::vector<BlockPlane> open);

  /// Moves to the next gap, if there is one.
  bool next();

  std::size_t row() const { return row_; }
  std::span<const VariableId> variables() const { return variables_; }
  /// A variable's position among those, or kOutside.
  VariableId place(VariableId v) const { return places_[v]; }
  /// The gap's distribution given the rest of its row, over its variables' places.
  const Factors& given() const { return given_; }

  /// Writes the gap's levels into its row.
  void fill(std::span<const Level> state);
  /// Adds the gap's values to planes, one a variable, which it makes if there are none.
  void mark(std::vector<BlockPlane>& planes) const;
  /// Makes given() again, after a value beside the gap has changed.
  void gather();

 private:
  void enlist(VariableId v);
  void gather_at(VariableId place);
  void add_joint_factor(std::size_t factor);

  const LinkedFactors& factors_;
  GibbsChains& rows_;
  std::vector<BlockPlane> unvisited_;
  std::size_t word_ = 0;  // of all those planes, end to end
  std::size_t row_ = 0;
  std::vector<VariableId> variables_, places_, axes_;
  Factors given_;
  std::vector<Level> at_;
  std::vector<double> field_, table_;
};

}  // namespace hopfit
