#include <algorithm>
#include <iterator>

#include "io/report/drawing.hpp"
#include "io/report/parts.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kDrawnLatticeSide = 40;

// A lattice's last two dimensions, at the middle of any others. Edges that wrap around are left out.
struct LatticeSlice {
  explicit LatticeSlice(const NetworkContent& network)
      : rows(network.lattice.end()[-2]), columns(network.lattice.back()) {
    for (const std::size_t side : std::span(network.lattice).first(network.lattice.size() - 2))
      first = first * side + side / 2;
    first *= rows * columns;
    std::ranges::copy_if(network.edges, std::back_inserter(inside), [&](const NetworkEdge& edge) {
      const std::size_t span = edge.to - edge.from;
      return edge.from >= first && edge.to < first + rows * columns && (span == 1 || span == columns);
    });
  }

  bool is_tiled() const { return std::max(rows, columns) > kDrawnLatticeSide; }

  Drawing drawing(const Distribution& model) const {
    Drawing drawing;
    for (const NetworkEdge& edge : inside)
      drawing.lines.push_back({edge.from - first, edge.to - first, edge});
    for (std::size_t v = 0; v < rows * columns; ++v)
      drawing.nodes.push_back({static_cast<VariableId>(first + v)});
    arrange_in_rows(model, columns, drawing);
    return drawing;
  }

  Html tiles() const {
    std::vector<EdgeStrength> from_zero(inside.begin(), inside.end());
    for (EdgeStrength& edge : from_zero) {
      edge.from -= first;
      edge.to -= first;
    }
    return lattice_tiles(from_zero, rows, columns);
  }

  std::size_t rows, columns, first = 0;
  std::vector<NetworkEdge> inside;
};

Html framed(const Distribution& model, const NetworkContent& network, const Drawing& drawing) {
  return Html().add("<div class='viewport'>{}</div>", draw_network(model, network, drawing));
}

Html lattice_map(const Distribution& model, const NetworkContent& network) {
  const LatticeSlice slice(network);
  Html html = slice.is_tiled() ? slice.tiles() : framed(model, network, slice.drawing(model));
  return html.add(
      "<p class='caption'>{} {} × {} lattice, with {} at the top left{}. ",
      network.lattice.size() > 2 ? "The middle slice, a" : "A", slice.rows, slice.columns,
      model.variables[slice.first].name,
      slice.inside.size() < network.edges.size() ? "; edges that leave it or wrap around are not drawn" : "");
}

Html spring_map(const Distribution& model, const NetworkContent& network) {
  const Drawing drawing = network_drawing(model, network);
  Html html = framed(model, network, drawing);
  html.add("<p class='caption'>");
  if (drawing.lines.size() < network.edges.size()) html.add("<b>Only the strongest part is drawn.</b> ");
  return html.add(
      "An edge joins two variables that depend on each other given all the others. Strong edges and shared "
      "communities draw variables together, but a distance is no measure. ");
}

}  // namespace

Drawing network_drawing(const Distribution& model, const NetworkContent& network) {
  if (!network.lattice.empty()) {
    if (const LatticeSlice slice(network); !slice.is_tiled()) return slice.drawing(model);
  }
  Drawing drawing = strongest_part(model.variables.size(), network.edges);
  arrange_by_springs(model, network, drawing);
  return drawing;
}

Html network_figure(const Distribution& model, const NetworkContent& network) {
  if (network.edges.empty()) return Html().add("<p>The model has no edges.</p>");
  Html html = network.lattice.empty() ? spring_map(model, network) : lattice_map(model, network);
  std::size_t higher = 0;
  for (TermId t = 0; t < model.terms.size(); ++t) higher += model.terms[t].size() > 2 ? 1 : 0;
  if (higher > 0)
    html.add("The picture leaves out the {} of three or more variables.", counted(higher, "term"));
  constexpr std::size_t kEnoughForHistogram = 500;
  return html.add("</p>{}",
                  network.edges.size() > kEnoughForHistogram ? weight_histogram(network.edges) : Html());
}

}  // namespace hopfit
