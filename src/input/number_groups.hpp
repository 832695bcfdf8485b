#pragma once

#include <span>
#include <string>
#include <vector>

#include "input/levels.hpp"

// Levels for a --numeric column that has more values than a variable may have levels.
namespace hopfit {

/// Narrow groups of neighbouring values, each named by their mean. Rounding to a group's mean moves a slope
/// only to second order. The least and greatest values stay alone, since many rows often share them.
class NumberGroups {
 public:
  /// NaN is passed over. The others must be finite.
  explicit NumberGroups(std::vector<double> values);

  /// kMissingLevel for NaN.
  Level level_of(double value) const;
  /// With one label for each level.
  Levels levels() const;

 private:
  void cut(std::span<const double> values, double widest);

  std::vector<double> starts_, means_;
};

/// As make_levels(), for any number of labels. Throws InputError for one that is not a number or missing.
Levels grouped_levels(std::span<const std::string> labels, const DataOptions& options,
                      std::string_view column);

}  // namespace hopfit
