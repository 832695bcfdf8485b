#pragma once

#include <cstdint>

#include "hopfit/options.hpp"
#include "hopfit/use.hpp"

namespace hopfit {

struct SimulateOptions {
  ModelOptions model;  ///< a lattice, or a graph, which names the variables
  unsigned levels = 2;
  double strength = 1;       ///< parameters are drawn from U(-strength, strength), and shrunk at hubs
  bool sum_to_zero = false;  ///< draw them in that coding, instead of baseline coding
  std::uint64_t rows = 0;
  std::uint64_t seed = 1;
  int sweeps = 0;       ///< of each Gibbs chain; zero leaves it to the mixing diagnostic
  bool packed = false;  ///< write data.hpk instead of data.csv
  OutputOptions output;
};

struct Simulation : Draws {
  Model truth;
};

/// A random model with these terms of the variables `names`, and independent rows drawn from it. The options'
/// `model`, `packed` and `output` are not read.
Simulation simulate(const std::vector<std::string>& names, const Terms& terms, const SimulateOptions& options,
                    Session& session);

/// Writes a random model's folder, with model.txt and independent rows drawn from it. Throws RunError
/// rather than write rows from chains that did not mix, unless `sweeps` is given.
SampleSummary simulate(const SimulateOptions& options);

}  // namespace hopfit
