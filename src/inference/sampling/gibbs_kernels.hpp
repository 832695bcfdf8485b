#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "inference/full_conditionals.hpp"
#include "inference/row_block.hpp"

namespace hopfit {

/// A block of chains, for one pass of a kernel.
struct ChainBlock {
  const FullConditionals* conditionals;
  BlockPlane* planes;      ///< with room for the products
  const BlockPlane* free;  ///< each variable's rows to draw; null means all
  std::size_t rows;        ///< that run: a multiple of 64
  std::size_t streams;     ///< rows that are this far apart share their random numbers
  std::uint64_t seed;
  std::size_t first_row = 0;  ///< those before it are left to another thread: a multiple of 64
};

/// Some distributions in which a group's variables are independent.
struct Centres {
  std::vector<VariableId> variables;
  std::size_t count = 0;
  /// By variable: a zero for each of its levels, and then each centre's log-probabilities of them.
  Ragged<float> logs{};

  template <class Archive>
  void transfer(Archive& archive) {
    archive(variables, count, logs);
  }
};

/// Draws each variable in turn from its conditional, or uniformly if `uniform`.
void resample_block(const ChainBlock& block, bool uniform);

/// Draws only these from their conditionals.
void resample_group(const ChainBlock& block, std::span<const VariableId> variables);

/// Draws each of the centres' variables in turn under model^power * centre^(1 - power), where a row's centre
/// is the one in whose plane of `tags` it is set. Adds to a row's `gains` the change in its log-weight under
/// the model, and to its `centre_logs` the log-probability of its new free values under its centre.
void resample_between(const ChainBlock& block, const Centres& centres, const BlockPlane* tags, float power,
                      bool backwards, float* gains, float* centre_logs);

/// Adds the log-probability of each row's free values under one centre.
void add_centre_logs(const ChainBlock& block, const Centres& centres, std::size_t centre, float* sums);

/// Adds the rows of each tag that have each of a variable's levels, given its planes, to `counts`: by tag,
/// then level. Only the first `words` of a plane count, and `tag_sizes` are the tags' rows in those.
void tally_levels(std::span<const BlockPlane> planes, std::span<const BlockPlane> tags,
                  const std::uint32_t* tag_sizes, std::size_t words, double* counts);

}  // namespace hopfit
