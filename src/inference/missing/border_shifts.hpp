#pragma once

#include <span>
#include <vector>

#include "inference/missing/gap_inference.hpp"
#include "inference/missing/gap_walker.hpp"
#include "inference/missing/lone_values.hpp"
#include "model/graph.hpp"

namespace hopfit {

/// What summing gaps out adds to the log-odds of the values that border them, in a block of filled rows.
///
/// If moving a value to level l adds d(x) to the log-weight when its gap is at x, then l gains
/// log E[exp(d(x) - d(filling))]. No term touches two gaps, so their shifts add up.
class BorderShifts {
 public:
  /// Keeps references to both.
  BorderShifts(const LinkedFactors& factors, GibbsChains& rows);

  /// Takes a solved gap that is filled with `state`. With `ties`, a value whose shift would mean solving the
  /// gap again gets one only if it is tied to the gap. It may spoil the gap's solution.
  void add(GapWalker& gap, GapInference& inference, std::span<const Level> state, const Graph* ties);
  /// Likewise, a lone value that is filled with `level`.
  void add(const LoneValues& tables, const LoneValues::Value& value, Level level);
  bool has(VariableId v) const { return !shifts_[v].empty(); }
  /// Adds to `log_odds`, which has kBlockRows numbers for each of the variable's non-baseline levels.
  void apply(VariableId v, std::span<double> log_odds) const;
  void clear();

 private:
  struct Border {
    VariableId variable;
    Level level;
    std::uint32_t factors;     // that it shares with the gap
    bool is_separable;         // each of its factors has one variable in the gap, so d is a sum over them
    std::size_t first_change;  // for each of its levels, d's part at each level of each of those
  };
  struct Shift {
    std::uint16_t row;
    Level level;
    double value;
  };

  void find_borders(const GapWalker& gap);
  Border& border_of(VariableId v, std::size_t row);
  void add_factor(const GapWalker& gap, std::size_t factor, VariableId member, std::size_t first_level);
  bool add_by_mean(const Border& border, const GapWalker& gap, GapInference& inference);
  void add_by_solving(const Border& border, GapWalker& gap, GapInference& inference, double log_probability);

  const LinkedFactors& factors_;
  GibbsChains& rows_;
  std::vector<std::vector<Shift>> shifts_;  // by variable
  std::vector<Border> borders_;
  std::vector<VariableId> border_places_;  // valid where `borders_` agrees
  std::vector<double> changes_;
  std::size_t gap_levels_ = 0;
  std::span<const Level> state_;
};

}  // namespace hopfit
