#include <algorithm>
#include <cmath>

#include "io/report/parts.hpp"

namespace hopfit {
namespace {

constexpr int kShades = 8;

struct TileMeans {
  std::size_t rows, columns;
  std::vector<double> values;
};

// Each edge counts in the tile of its first vertex.
template <class Value>
TileMeans tile_means(std::span<const EdgeStrength> edges, std::size_t rows, std::size_t columns,
                     std::size_t side, const Value& value) {
  TileMeans tiles{(rows + side - 1) / side, (columns + side - 1) / side, {}};
  tiles.values.resize(tiles.rows * tiles.columns);
  std::vector<double> counts(tiles.values.size());
  for (const EdgeStrength& edge : edges) {
    const std::size_t tile = edge.from / columns / side * tiles.columns + edge.from % columns / side;
    tiles.values[tile] += (value(edge) - tiles.values[tile]) / ++counts[tile];
  }
  return tiles;
}

// One path for each shade.
// The darkest starts at the 99th percentile, so that an outlier does not pale the rest.
Html tile_map(const TileMeans& tiles, bool signs) {
  std::vector<double> sizes(tiles.values.size());
  std::ranges::transform(tiles.values, sizes.begin(), [](double value) { return std::abs(value); });
  std::ranges::sort(sizes);
  const double full = std::max({sizes[sizes.size() * 99 / 100], sizes.back() / 10, 1e-9});
  std::vector<Html> paths(2 * kShades + 1);
  for (std::size_t tile = 0; tile < tiles.values.size(); ++tile) {
    const long shade = std::lround(std::clamp(tiles.values[tile] / full, -1.0, 1.0) * kShades);
    paths[shade + kShades].add("M{} {}h1", tile % tiles.columns, tile / tiles.columns);
  }
  Html html;
  html.add(
      "<figure><svg class='tiles' viewBox='0 -0.5 {} {}' preserveAspectRatio='none' role='img' "
      "aria-label='map of the lattice' style='aspect-ratio:{:.3f}'>",
      tiles.columns, tiles.rows, std::clamp(static_cast<double>(tiles.columns) / tiles.rows, 0.6, 12.0));
  for (int shade = -kShades; shade <= kShades; ++shade) {
    html.add("<path class='{}' opacity='{}' d='{}'/>",
             !signs      ? "unsigned"
             : shade < 0 ? "negative"
                         : "positive",
             std::abs(shade) / double{kShades}, paths[shade + kShades]);
  }
  return html.add(
      "</svg><figcaption class='key'>{} {:.2g}<span class='ramp {}'></span>{:.2g}</figcaption></figure>",
      signs ? "Weight:" : "Size:", signs ? -full : 0, signs ? "signed" : "", full);
}

}  // namespace

Html lattice_tiles(std::span<const EdgeStrength> edges, std::size_t rows, std::size_t columns) {
  constexpr std::size_t kTilesAcross = 100;
  const std::size_t side = (std::max(rows, columns) + kTilesAcross - 1) / kTilesAcross;
  Html html;
  html.add(
      "<div class='maps'>{}",
      tile_map(tile_means(edges, rows, columns, side, [](const auto& edge) { return edge.size; }), false));
  if (std::ranges::all_of(edges, [](const EdgeStrength& edge) { return edge.sign.has_value(); })) {
    html.add("{}",
             tile_map(tile_means(edges, rows, columns, side, [](const auto& edge) { return edge.weight(); }),
                      true));
  }
  return html.add(
      "</div><p class='caption'>A tile shows the mean of the edges among {0} × {0} variables.</p>", side);
}

}  // namespace hopfit
