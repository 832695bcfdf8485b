#include <algorithm>

#include "io/report/drawing.hpp"

namespace hopfit {
namespace {

constexpr double kBaselineDrop = 0.35 * kFontSize;  // below a line's middle

std::string end_of_scale(const Variable& variable, bool is_high) {
  if (variable.levels.size() == 2) return variable.name + " = " + variable.levels[is_high ? 1 : 0];
  return (is_high ? "higher " : "lower ") + variable.name;
}

std::string edge_tip(const Distribution& model, const NetworkContent& network, const NetworkEdge& edge) {
  const Variable& from = model.variables[edge.from];
  const Variable& to = model.variables[edge.to];
  std::string tip = fmt::format("{} × {}: {} {}", from.name, to.name, network.size_name(),
                                network.size_text(edge.weight()));
  if (edge.sign.value_or(0) != 0)
    tip += fmt::format("; {} goes with {}", end_of_scale(from, true), end_of_scale(to, edge.weight() > 0));
  if (!std::isnan(edge.frequency))
    tip += fmt::format("; selected in {:.0f}% of the bootstrap's samples", 100 * edge.frequency);
  return tip;
}

std::string path_of(const Drawing& drawing, const Drawing::Line& line) {
  const Drawing::Node& from = drawing.nodes[line.from];
  const Drawing::Node& to = drawing.nodes[line.to];
  if (line.bend == 0) return fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", from.x, from.y, to.x, to.y);
  const double reach = 2 * line.bend / std::hypot(to.x - from.x, to.y - from.y);  // of the control point
  return fmt::format("M{:.1f} {:.1f}Q{:.1f} {:.1f} {:.1f} {:.1f}", from.x, from.y,
                     (from.x + to.x) / 2 - reach * (to.y - from.y),
                     (from.y + to.y) / 2 + reach * (to.x - from.x), to.x, to.y);
}

// The strongest lie on top.
void add_lines(Html& html, const Distribution& model, const NetworkContent& network, const Drawing& drawing) {
  const NetworkStyle style(drawing);
  std::vector<Drawing::Line> lines = drawing.lines;
  std::ranges::stable_sort(lines, {}, [](const Drawing::Line& line) { return line.edge.size; });
  for (const Drawing::Line& line : lines) {
    const NetworkEdge& edge = line.edge;
    const Html place = Html().add("data-v='{} {}' d='{}'", edge.from, edge.to, path_of(drawing, line));
    if (edge.differs) html.add("<path {} {}/>", style.band_attributes(edge), place);
    html.add("<path {} {}><title>{}</title></path>\n", style.edge_attributes(edge), place,
             edge_tip(model, network, edge));
  }
}

// Beside its node, a name lies on a pale patch, which keeps edges from crossing it out.
void add_name(Html& html, const Drawing::Node& node, bool is_inside) {
  const double top = node.name_y - node.name_height() / 2;
  if (!is_inside) {
    html.add(
        "<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:g}' rx='3' fill='white' fill-opacity='0.72'/>",
        node.name_x - node.name_width / 2, top, node.name_width, node.name_height());
  }
  double y = top + kLineHeight / 2 + kBaselineDrop;
  for (const std::string& line : node.name) {
    html.add("<text x='{:.1f}' y='{:.1f}'>{}</text>", node.name_x, y, line);
    y += kLineHeight;
  }
  if (node.level.empty()) return;
  html.add("<text class='level' x='{:.1f}' y='{:.1f}' fill='{}' font-style='italic'>{}</text>", node.name_x,
           y, NetworkStyle::kSoftInk, node.level);
}

void add_nodes(Html& html, const Distribution& model, const NetworkContent& network, const Drawing& drawing) {
  for (const Drawing::Node& node : drawing.nodes) {
    html.add(
        "<g class='node' data-v='{}' transform='translate({:.1f} {:.1f})'><title>{}</title>"
        "<circle r='{:.1f}' fill='{}' stroke='#3c4554' stroke-width='0.9'/>",
        node.variable, node.x, node.y, model.variables[node.variable].name, drawing.radius,
        NetworkStyle::node_colour(network.colours[node.variable]));
    add_name(html, node, drawing.are_names_inside);
    html.add("</g>\n");
  }
}

// Sets the key's entries like words in lines.
struct SetKey {
  static constexpr double kMargin = 14, kLine = 20, kGap = 16;

  SetKey(std::span<const std::vector<KeyEntry>> key, const Drawing& drawing)
      : width(std::max(drawing.width, 360.0)), bottom(drawing.height + 10) {
    for (const std::vector<KeyEntry>& group : key) {
      double unbroken = 2 * kMargin - kGap + 1;
      for (const KeyEntry& entry : group) {
        width = std::max(width, width_of(entry) + 2 * kMargin);
        unbroken += width_of(entry) + kGap;
      }
      if (unbroken < 1.15 * drawing.width) width = std::max(width, unbroken);
    }
    for (const std::vector<KeyEntry>& group : key) add(group);
    bottom += kMargin / 2;
  }

  static double indent_of(const KeyEntry& entry) {
    return entry.sample_width > 0 ? entry.sample_width + 4 : 0;
  }
  static double width_of(const KeyEntry& entry) { return indent_of(entry) + text_width(entry.text); }

  void add(std::span<const KeyEntry> group) {
    if (group.empty()) return;
    html.add("<g>");
    double x = kMargin;
    for (const KeyEntry& entry : group) {
      if (x > kMargin && x + width_of(entry) > width - kMargin) {
        x = kMargin;
        bottom += kLine;
      }
      html.add("<g transform='translate({:.0f} {:.0f})'>{}<text x='{:g}' y='{:.1f}'>{}</text></g>\n", x,
               bottom, entry.sample, indent_of(entry), kLineHeight / 2 + kBaselineDrop, entry.text);
      x += width_of(entry) + kGap;
    }
    html.add("</g>");
    bottom += kLine;
  }

  Html html;
  double width, bottom;
};

// XML cannot hold most control characters, even as references.
Html without_controls(const Html& markup) {
  std::string text = markup.text();
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' && c != '\n'; }, ' ');
  return Html::trusted(text.c_str());
}

}  // namespace

Html draw_network(const Distribution& model, const NetworkContent& network, const Drawing& drawing) {
  const SetKey key(network_key(model, network, drawing), drawing);
  Html svg;
  svg.add(
      "<svg xmlns='http://www.w3.org/2000/svg' class='network' width='{0:.0f}' height='{1:.0f}' "
      "viewBox='0 0 {0:.0f} {1:.0f}' font-family='Arial, Helvetica, Liberation Sans, sans-serif' "
      "font-size='{2:g}' fill='{3}' role='img' aria-label='the network'>\n"
      "<rect class='paper' width='{0:.0f}' height='{1:.0f}' fill='white'/>\n"
      "<g class='drawing{4}' data-box='{5:.1f} 0 {6:.1f} {7:.1f}' transform='translate({5:.1f})' "
      "text-anchor='middle'>\n",
      key.width, key.bottom, kFontSize, NetworkStyle::kInk, drawing.are_names_inside ? " inside" : "",
      (key.width - drawing.width) / 2, drawing.width, drawing.height);
  svg.add("<g fill='none'>");
  add_lines(svg, model, network, drawing);
  svg.add("</g>");
  add_nodes(svg, model, network, drawing);
  svg.add("</g>\n<path d='M{:g} {:.0f}H{:.0f}' stroke='#dfe3e8'/><g class='legend'>{}</g></svg>\n",
          SetKey::kMargin, drawing.height + 2, key.width - SetKey::kMargin, key.html);
  return without_controls(svg);
}

}  // namespace hopfit
