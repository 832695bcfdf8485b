#include "io/report/network_svg.hpp"

#include <algorithm>

#include "io/report/drawing.hpp"
#include "text/frame_rows.hpp"

namespace hopfit {

std::string network_svg(const Distribution& model, const NetworkContent& network) {
  return draw_network(model, network, network_drawing(model, network)).text();
}

Frame network_layout(const Distribution& model, const NetworkContent& network) {
  Drawing drawing = network_drawing(model, network);
  std::ranges::sort(drawing.nodes, {}, &Drawing::Node::variable);
  FrameRows<std::string, double, double, double, std::string, std::string, double, double, double, double>
      rows("variable", "x", "y", "radius", "colour", "label", "label_x", "label_y", "label_width",
           "font_size");
  const double unit = drawing.spacing;
  for (const Drawing::Node& node : drawing.nodes) {
    std::string label = node.name[0];
    for (const std::string& line : std::span(node.name).subspan(1)) label += "\n" + line;
    if (!node.level.empty()) label += "\n" + node.level;
    const double y = drawing.height - node.y;
    rows.add(model.variables[node.variable].name, node.x / unit, y / unit, drawing.radius / unit,
             NetworkStyle::node_colour(network.colours[node.variable]), std::move(label),
             (node.x + node.name_x) / unit, (y - node.name_y) / unit, node.name_width / unit,
             kFontSize / unit);
  }
  return rows.take();
}

}  // namespace hopfit
