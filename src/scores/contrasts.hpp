#pragma once

#include <span>
#include <vector>

#include "data/margins.hpp"
#include "model/scale.hpp"

namespace hopfit {

/// A function of one variable, through which it enters interactions: a score, or a level's indicator.
/// It is (raw - mean) / spread, which keeps the coefficients comparable and nearly uncorrelated.
struct Contrast {
  VariableId variable = 0;
  Level level = 0;  ///< that it indicates; 0 for a score
  bool is_quadratic = false;
  double mean = 0, spread = 1;
  std::vector<double> values{};  ///< by level, and then 0 for a missing value
  double drag = 0;               ///< how many spreads a covariate's far values move its mean
  double typical = 1;  ///< the share of the spread that most rows vary by, to which a prior is scaled
};

/// A product of contrasts, one for each variable of a term in turn.
using Feature = std::vector<const Contrast*>;

/// Every variable's contrasts.
class Contrasts {
 public:
  Contrasts(std::span<const Variable> variables, const Frequencies& frequencies);

  /// Those of an interaction, the last variable's changing fastest. A quadratic one comes after the linear.
  std::vector<Feature> features(std::span<const VariableId> term) const;
  std::span<const Contrast> of(VariableId v) const { return contrasts_[v]; }

 private:
  std::vector<std::vector<Contrast>> contrasts_;
};

/// Rows with a number for each value, where a missing one is its variable's number of levels.
struct UnpackedRows {
  UnpackedRows(const Columns& columns, const Weighting& weighting);

  std::size_t size() const { return weights.size(); }
  bool is_missing(VariableId v, std::size_t row) const { return values[v][row] == levels[v]; }
  /// Multiplies `out` by the contrast in the rows from `first` on.
  void multiply(const Contrast& contrast, std::size_t first, std::span<double> out) const;

  std::vector<std::uint32_t> levels;
  std::vector<std::vector<Level>> values;  ///< by variable
  std::vector<double> weights;
};

}  // namespace hopfit
