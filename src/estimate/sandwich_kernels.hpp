#pragma once

#include <cstdint>
#include <vector>

#include "data/marginal_table.hpp"
#include "inference/conditional/conditional_kernels.hpp"

namespace hopfit {

/// The terms, in chunks that each read only a few of the rows' planes. A sum over a row's parameters is
/// then one look-up a chunk, by the key that those planes spell. Key 0 belongs to no chunk, and sums nothing.
struct RowChunks {
  /// The keys in which a parameter's feature is 1: `first_key` plus any subset of the bits of `free`.
  struct Cube {
    std::uint32_t parameter, first_key, free;
  };

  RowChunks(const TermSet& terms, TermId first_term, const MarginalTable& table);
  /// Writes some rows' keys, counted from the chunk's first, which it returns. Past the last chunk all are 0.
  std::size_t read_keys(std::size_t chunk, std::size_t first_word, std::size_t words,
                        std::uint16_t* out) const;

  Ragged<const Word*> planes;
  std::vector<std::uint32_t> first_keys;
  std::vector<Cube> cubes;
  std::uint32_t keys = 1;
};

struct SandwichPass {
  const ConditionalPlan* plan;
  const MarginalTable* table;
  const PatternPlanes* patterns;
  const RowChunks* chunks;
  const double* means;  ///< ConditionalMoments::feature_means()
  AlignedDoubles* memory;
};

/// For an octet of estimates: adds up each row's squared weight times the square of its score's effect. With
/// clusters, the weighted effects are summed in each before they are squared.
/// `influence` holds an octet for each parameter: the effect of a unit score in it.
void add_squared_effects(const SandwichPass& pass, const double* influence, double* sums);

}  // namespace hopfit
