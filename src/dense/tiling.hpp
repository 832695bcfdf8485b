#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dense/site_basis.hpp"

// How a problem is cut up. That depends on the design alone, never on the ranks, threads or processor.
namespace hopfit {

inline constexpr std::size_t kVectorBytes = 64;
/// With the next, what is read at random stays in the second cache.
inline constexpr std::size_t kDenseRows = 1024;
inline constexpr std::size_t kBlockCodes = 1024;

constexpr std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

/// Consecutive sites whose conditionals are worked out together. A row of numbers about them has level or
/// component a of its site s at a * lanes + s, so that a softmax runs down vectors and not across them.
struct SiteTile {
  std::size_t first = 0, sites = 0;
  std::size_t lanes = 0;       ///< at least `sites`: 16 bytes' worth, or whole vectors
  std::size_t first_lane = 0;  ///< counted over all tiles
  std::size_t components = 0;
  std::size_t responses = 0;  ///< the levels besides the commonest, whose logit is 0
  std::size_t width = 0;      ///< of a row of logits, in whole vectors

  std::size_t columns() const { return components * lanes; }
};

/// Consecutive sites with few levels, which act as one predictor with a code for each combination of their
/// digits. Digit 0 is a site's commonest value, and the combination of those has no code: it is skipped.
struct SiteGroup {
  std::size_t first = 0, sites = 0;
  std::size_t combinations = 1;
  std::size_t code_before = 0;  ///< combination c has this code plus c. Code 0 is the constant
};

/// The parameters of two tiles' pairs: a matrix with a row for each of the second's columns. A tile's block
/// with itself uses only what lies under the diagonal, and has its fields as one more row.
struct TilePair {
  std::size_t low = 0, high = 0;
  std::size_t rows = 0, columns = 0;

  bool is_diagonal() const { return low == high; }
  std::size_t size() const { return (rows + (is_diagonal() ? 1 : 0)) * columns; }
};

class DenseTiling {
 public:
  /// For numbers of that many bytes.
  DenseTiling(const PairwiseDesign& design, std::size_t number_bytes);

  std::span<const SiteBasis> sites_of(const SiteTile& tile) const { return {&sites[tile.first], tile.sites}; }
  /// A site's values as a predictor, missing included.
  std::size_t digits(std::size_t site) const {
    return sites[site].levels + (sites[site].has_missing ? 1 : 0);
  }
  /// A unit of work is one tile's conditionals in one slab of rows.
  std::size_t units() const { return slabs() * tiles.size(); }
  std::size_t slabs() const { return slab_starts.size() - 1; }

  std::vector<SiteBasis> sites;  ///< those with most levels first
  std::vector<SiteTile> tiles;
  std::vector<SiteGroup> groups;
  std::vector<TilePair> pairs;
  std::vector<std::size_t> slab_starts;
  std::size_t lanes = 0, codes = 1;

 private:
  void cut_tiles(std::size_t number_bytes);
  void form_groups();
  void cut_slabs(std::size_t rows);
};

/// Where part `part` of `parts` nearly equal ones begins.
constexpr std::size_t part_start(std::size_t count, std::size_t parts, std::size_t part) {
  return (count * part + parts - 1) / parts;
}
constexpr std::size_t part_holding(std::size_t count, std::size_t parts, std::size_t item) {
  return item * parts / count;
}

}  // namespace hopfit
