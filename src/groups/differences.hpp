#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "groups/node_regression.hpp"

namespace hopfit {

/// A test that one interaction is the same in all groups. It is the mean of those at its variables.
struct Difference {
  TermId term = 0;
  double statistic = NAN;
  std::uint32_t df = 0;  ///< 0 if the data say nothing of it
  double p_value = NAN;
  double adjusted_p_value = NAN;  ///< the chance, if nothing differs, that any term looks as different
  double difference = NAN, std_error = NAN;
};

struct Differences {
  std::vector<Difference> terms;
  /// Of the better of two tests, for one large difference and for many small ones, allowing for the choice.
  double overall_p_value = 1;
};

/// The variables are shards, on all ranks, and go into the session's checkpoint.
Differences test_differences(const GroupedRows& data, std::size_t resamples, std::uint64_t seed);

}  // namespace hopfit
