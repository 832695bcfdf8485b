#include "io/report/network_svg.hpp"

#include <algorithm>

#include "io/report/parts.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

constexpr double kKeyLine = 18;

// Drawing programs know no CSS variables. Every rule names the figure, so as to leave a page around it alone.
Html figure_style() {
  return Html::trusted(R"css(
.hopfit text { fill: #59626f; font: 12px system-ui, sans-serif; text-anchor: middle; }
.hopfit text.key { text-anchor: start; }
.hopfit .edge { fill: none; stroke-linecap: round; }
.hopfit .positive { stroke: #1f6fc0; }
.hopfit .negative { stroke: #d1492e; }
.hopfit .unsigned { stroke: #4a3f78; }
.hopfit .doubtful { stroke-dasharray: 4 3; stroke-linecap: butt; }
.hopfit .node circle { fill: #1d2430; stroke: white; stroke-width: 1; }
.hopfit .node text { fill: #1d2430; font-weight: 600; stroke: white; stroke-width: 3; stroke-linejoin: round;
  paint-order: stroke; }
.hopfit .node text.level { fill: #59626f; font-size: 11.5px; font-weight: 400; }
)css");
}

// One line for each entry, from `top` down.
Html key_lines(std::span<const KeyEntry> key, double top) {
  Html html;
  for (const KeyEntry& entry : key) {
    top += kKeyLine;
    const bool has_line = *entry.classes != 0;
    if (has_line)
      html.add("<path class='edge {}' stroke-width='3' d='M12 {:.0f}h18'/>", entry.classes, top - 4);
    html.add("<text class='key' x='{}' y='{:.0f}'>{}</text>\n", has_line ? 38 : 10, top, entry.text);
  }
  return html;
}

// XML cannot hold most control characters, even as references.
std::string without_controls(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' && c != '\n'; }, ' ');
  return text;
}

}  // namespace

std::string network_svg(const Distribution& model) {
  const std::vector<EdgeStrength> edges = edge_strengths(model);
  const Drawing drawing = network_drawing(model, edges);
  std::vector<KeyEntry> key = network_key(model, drawing);
  if (drawing.nodes.size() < model.variables.size() || drawing.lines.size() < edges.size()) {
    key.push_back({"", fmt::format("drawn: {} of {}, and {} of {}", grouped_digits(drawing.nodes.size()),
                                   counted(model.variables.size(), "variable"),
                                   grouped_digits(drawing.lines.size()), counted(edges.size(), "edge"))});
  }
  Html svg;
  svg.add(
      "<svg xmlns='http://www.w3.org/2000/svg' class='hopfit' width='{0}' height='{1:.0f}' "
      "viewBox='0 0 {0} {1:.0f}' role='img' aria-label='the network'>\n"
      "<style>{2}</style>\n<rect width='100%' height='100%' fill='white'/>\n{3}{4}</svg>\n",
      kDrawingWidth, drawing.height + kKeyLine * (static_cast<double>(key.size()) + 0.5), figure_style(),
      network_shapes(model, drawing), key_lines(key, drawing.height));
  return without_controls(svg.text());
}

Frame network_layout(const Distribution& model) {
  Drawing drawing = network_drawing(model, edge_strengths(model));
  std::ranges::sort(drawing.nodes, {}, &Drawing::Node::variable);
  Frame::Column::Texts names;
  Frame::Column::Reals x, y;
  for (const Drawing::Node& node : drawing.nodes) {
    names.push_back(model.variables[node.variable].name);
    x.push_back(node.x / drawing.spacing);
    y.push_back((drawing.height - node.y) / drawing.spacing);
  }
  return {{{"variable", names}, {"x", x}, {"y", y}}};
}

}  // namespace hopfit
