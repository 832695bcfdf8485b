#pragma once

#include <string>
#include <vector>

namespace hopfit {

/// The best pairs of a family's sites, best first, by their positions.
struct ContactMap {
  struct Pair {
    int first = 0, second = 0;
    double score = 0;
    std::string title;
  };

  int first_position = 1, last_position = 1;
  int least_separation = 0;
  double noise = 0;  ///< the score that chance alone seldom passes
  std::vector<Pair> pairs{};
};

}  // namespace hopfit
