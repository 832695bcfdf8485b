#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hopfit {

/// What is declared of a variable's levels. From kLinear on, its edges are products of scores.
enum class Scale : std::uint8_t {
  kNominal,    ///< nothing, though levels that are all numbers still have their order
  kOrdered,    ///< they have an order, and its edges are full tables
  kLinear,     ///< ordinal, with a linear trend
  kQuadratic,  ///< ordinal, with a quadratic trend too
  kNumeric,    ///< its edges are linear in its values
};

/// A categorical variable. Its first level is the baseline. With fewer than two levels it has no parameter.
struct Variable {
  std::string name;
  std::vector<std::string> levels;
  Scale scale = Scale::kNominal;
  std::vector<double> scores{};  ///< by level, unless nominal: its rank from 1, or its value if numeric

  bool operator==(const Variable&) const = default;
};

}  // namespace hopfit
