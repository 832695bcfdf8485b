#pragma once

#include <cmath>
#include <cstddef>

namespace hopfit {

/// The strength times the sum of squares at which the default prior on a term has lost half its pull.
constexpr double tail_scale(std::size_t parameters) { return 16 * static_cast<double>(parameters); }

/// The penalty of one field or table, whose gradient is `pull` times the table.
struct TablePenalty {
  TablePenalty(double strength, double squares, bool has_heavy_tails, std::size_t parameters)
      : value(strength * squares / 2), pull(strength) {
    if (!has_heavy_tails) return;
    const double excess = strength * squares / tail_scale(parameters);
    value = tail_scale(parameters) / 2 * std::log1p(excess);
    pull /= 1 + excess;
  }

  double value, pull;
};

}  // namespace hopfit
