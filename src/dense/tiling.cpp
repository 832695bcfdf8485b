#include "dense/tiling.hpp"

#include <algorithm>

namespace hopfit {
namespace {

// About four to eight vectors of logits keep the adders busy, and leave the table in the cache.
std::size_t lanes_for(std::size_t responses, std::size_t number_bytes) {
  const std::size_t bytes = responses > 8 ? 16 : kVectorBytes * (responses > 2 ? 1 : 4 / responses);
  return bytes / number_bytes;
}

}  // namespace

DenseTiling::DenseTiling(const PairwiseDesign& design, std::size_t number_bytes) {
  for (std::size_t site = 0; site < design.sites(); ++site) sites.emplace_back(design, site);
  std::ranges::stable_sort(sites, std::greater(), &SiteBasis::levels);
  cut_tiles(number_bytes);
  form_groups();
  cut_slabs(design.rows);
  for (std::size_t low = 0; low < tiles.size(); ++low) {
    for (std::size_t high = low; high < tiles.size(); ++high)
      pairs.push_back({low, high, tiles[high].columns(), tiles[low].columns()});
  }
}

void DenseTiling::cut_tiles(std::size_t number_bytes) {
  for (std::size_t first = 0; first < sites.size(); first += tiles.back().sites) {
    SiteTile tile{.first = first, .first_lane = lanes, .components = sites[first].components};
    tile.responses = sites[first].levels - 1;
    tile.lanes = lanes_for(tile.responses, number_bytes);
    tile.sites = std::min(tile.lanes, sites.size() - first);
    tile.width = round_up(tile.responses * tile.lanes, kVectorBytes / number_bytes);
    lanes += tiles.emplace_back(tile).lanes;
  }
}

void DenseTiling::form_groups() {
  constexpr std::size_t kMostCombinations = 36;  // more would make the lists of rows too short
  for (std::size_t site = 0; site < sites.size();) {
    SiteGroup group{.first = site, .code_before = codes - 1};
    do {
      group.combinations *= digits(site++);
    } while (site < sites.size() && group.combinations * digits(site) <= kMostCombinations);
    group.sites = site - group.first;
    codes += groups.emplace_back(group).combinations - 1;
  }
}

// Each slab has its own copy of the tables and of the gradient, so there are only enough to keep ranks busy.
void DenseTiling::cut_slabs(std::size_t rows) {
  constexpr std::size_t kLeastBlocks = 12;
  constexpr std::size_t kEnoughUnits = 128;
  const std::size_t blocks = round_up(rows, kDenseRows) / kDenseRows;
  const std::size_t count =
      std::max<std::size_t>(1, std::min(blocks / kLeastBlocks, kEnoughUnits / tiles.size()));
  for (std::size_t slab = 0; slab <= count; ++slab)
    slab_starts.push_back(std::min(rows, kDenseRows * part_start(blocks, count, slab)));
}

}  // namespace hopfit
