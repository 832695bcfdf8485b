#pragma once

#include <span>
#include <vector>

#include "io/report/html.hpp"
#include "io/report/page.hpp"
#include "model/edges.hpp"

// The parts of a report's page.
namespace hopfit {

/// Some variables and edges, with their places in a picture kDrawingWidth wide.
struct Drawing {
  struct Node {
    VariableId variable;
    double x, y;
  };
  struct Line {
    std::size_t from, to;  ///< in `nodes`
    EdgeStrength edge;
  };

  std::vector<Node> nodes;
  std::vector<Line> lines;
  double height = 0;
  double spacing = 0;  ///< between neighbouring nodes, roughly
};

inline constexpr double kDrawingWidth = 600;
/// Up to here the names are large, and variables without an edge are drawn too.
inline constexpr std::size_t kNamedNodes = 40;

/// A lattice as a map, or the heart of any other graph by springs, with a key and a caption.
Html network_figure(const Distribution& model, std::span<const EdgeStrength> edges);
Html draw_network(const Distribution& model, const Drawing& drawing);

/// An entry of a drawing's key. `classes` are those of its sample of a line, if it has one.
struct KeyEntry {
  const char* classes;
  std::string text;
};

/// The SVG elements of the edges and nodes, and what their colours and widths mean.
Html network_shapes(const Distribution& model, const Drawing& drawing);
std::vector<KeyEntry> network_key(const Distribution& model, const Drawing& drawing);
/// A small lattice as a map, or the heart of any other graph by springs.
Drawing network_drawing(const Distribution& model, std::span<const EdgeStrength> edges);
/// For a lattice too large to show its edges: tiles coloured by their edges' mean. `edges` join vertices
/// numbered from 0, row by row.
Html lattice_tiles(std::span<const EdgeStrength> edges, std::size_t rows, std::size_t columns);

Html strength_histogram(std::span<const EdgeStrength> edges);
Html margin_plot(std::span<const MarginPoint> points);
Html correlation_plot(std::span<const double> by_lag, double band);

/// All parameters, or those that need attention and the clearest of the rest.
Html parameter_table(const Distribution& model);

Html page_style();
Html page_script();

}  // namespace hopfit
