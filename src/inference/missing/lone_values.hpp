#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "inference/missing/gap_walker.hpp"
#include "machine/lazy.hpp"

namespace hopfit {

/// Most gaps are one value. Where its terms are pairs, its distribution is a product of tabulated odds, which
/// is several times quicker than GapWalker and GapInference.
class LoneValues {
 public:
  /// A neighbour, with the odds that each of its levels gives each of the lone variable's against the first.
  struct Link {
    VariableId variable;
    std::uint32_t levels;
    std::size_t first_odds;
  };
  /// One open value whose neighbours are not.
  struct Value {
    VariableId variable;
    std::size_t row;
    std::span<const double> odds;   ///< of each level against the first, given the row
    double total;                   ///< their sum
    std::span<const Level> around;  ///< the level of each of links(variable)

    Level likeliest() const { return static_cast<Level>(std::ranges::max_element(odds) - odds.begin()); }
  };

  explicit LoneValues(const LinkedFactors& factors);

  /// Takes the values that it can out of `open`, a plane for each variable, and visits them.
  void take(const GibbsChains& rows, std::span<BlockPlane> open,
            const std::function<void(const Value&)>& visit) const;

  /// A table of the variable alone is a link to itself, with one level.
  std::span<const Link> links(VariableId v) const { return links_[v]; }
  const double* odds(const Link& link, Level level, std::size_t own_levels) const {
    return &odds_[link.first_odds + level * own_levels];
  }

 private:
  bool tabulate(const LinkedFactors& factors, VariableId v, std::vector<Link>& links);

  std::vector<std::uint32_t> levels_;
  Ragged<Link> links_;  // none for a variable that is left to the general route
  std::vector<double> odds_;
};

/// What summing out a model's gaps reads.
class GapTables {
 public:
  explicit GapTables(const Distribution& model) : factors(model) {}
  const LoneValues& lone_values() const { return lone_.get(factors); }

  const LinkedFactors factors;

 private:
  Lazy<LoneValues> lone_;
};

}  // namespace hopfit
