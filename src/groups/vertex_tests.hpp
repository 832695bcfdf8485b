#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "groups/node_regression.hpp"

namespace hopfit {

/// What one variable's regression says of one of its interactions.
struct EndTest {
  TermId term = 0;
  std::uint32_t df = 0;
  double ratio = 0;       ///< chi-square over df, with the terms that clearly differ set free
  double null_ratio = 0;  ///< the same where nothing differs
  double difference = NAN, std_error = NAN;  ///< if it is one parameter
  std::vector<float> resampled{};            ///< of null_ratio

  template <class Archive>
  void transfer(Archive& archive) {
    archive(term, df, ratio, null_ratio, difference, std_error, resampled);
  }
};

struct VertexTestRules {
  std::size_t resamples = 0;
  std::uint64_t seed = 0;
  double clear_evidence = 0;  ///< -log p at which a term is set free, lest it show in the terms beside it
};

std::vector<EndTest> test_vertex(const GroupedRows& data, VariableId v, const VertexTestRules& rules);

}  // namespace hopfit
