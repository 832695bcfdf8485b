#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "io/report/parts.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

// About `most` characters, in any script.
std::string shortened(std::string_view text, std::size_t most) {
  const auto characters = std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
  return shorten(text, (most + 3) * text.size() / std::max<std::size_t>(characters, 1));
}

const char* sign_class(const EdgeStrength& edge) {
  return !edge.sign ? "unsigned" : *edge.sign < 0 ? "negative" : "positive";
}

bool is_determined(const Distribution& model, const EdgeStrength& edge) {
  if (model.statuses.empty()) return true;
  const TermId term = model.terms.find(std::array{edge.from, edge.to});
  const auto statuses =
      std::span(model.statuses).subspan(model.terms.offset(term), model.terms.parameter_count(term));
  return std::ranges::max(statuses) < Status::kBoundary;
}

// The strength that gets the full width. One that only a prior holds back does not set it.
double full_strength(const Distribution& model, const Drawing& drawing) {
  double full = 0;
  for (const Drawing::Line& line : drawing.lines) {
    if (is_determined(model, line.edge)) full = std::max(full, line.edge.size);
  }
  return full > 0 ? full : 1;
}

std::string end_of_scale(const Variable& variable, bool is_high) {
  if (variable.levels.size() == 2) return variable.name + " = " + variable.levels[is_high ? 1 : 0];
  return (is_high ? "higher " : "lower ") + variable.name;
}

std::string edge_tip(const Distribution& model, const EdgeStrength& edge) {
  const Variable& from = model.variables[edge.from];
  const Variable& to = model.variables[edge.to];
  const std::string strength = fmt::format("strength {:.3g}", edge.size);
  if (edge.sign.value_or(0) == 0) return fmt::format("{} × {}: {}", from.name, to.name, strength);
  if (!edge.is_binary) {
    return fmt::format("{} goes with {}: weight {:.3g}", end_of_scale(from, true),
                       end_of_scale(to, edge.weight() > 0), edge.weight());
  }
  return fmt::format("{} = {} goes with {} = {}: {}", from.name, from.levels[1], to.name,
                     to.levels[*edge.sign > 0 ? 1 : 0], strength);
}

void add_lines(Html& html, const Distribution& model, const Drawing& drawing, double full) {
  const double widest =
      std::clamp(std::min(drawing.spacing / 4, 3 + 50 / std::sqrt(drawing.lines.size() + 1)), 3.0, 8.0);
  std::vector<Drawing::Line> lines = drawing.lines;
  std::ranges::stable_sort(lines, {}, [](const Drawing::Line& line) { return line.edge.size; });
  for (const auto& [from, to, edge] : lines) {
    const double share = std::min(edge.size / full, 1.0);
    html.add(
        "<path class='edge {}{}' stroke-width='{:.1f}' opacity='{:.2f}' d='M{:.1f} {:.1f}L{:.1f} "
        "{:.1f}'><title>{}</title></path>\n",
        sign_class(edge), is_determined(model, edge) ? "" : " doubtful", 0.6 + (widest - 0.6) * share,
        0.25 + 0.65 * share, drawing.nodes[from].x, drawing.nodes[from].y, drawing.nodes[to].x,
        drawing.nodes[to].y, edge_tip(model, edge));
  }
}

// Writes names above their nodes, or else below. In a crowd, one that would cover another is left out.
class NameWriter {
 public:
  explicit NameWriter(std::size_t nodes)
      : roomy_(nodes <= 15),
        size_(roomy_                 ? 13
              : nodes <= kNamedNodes ? 10.5
                                     : 8.5) {}

  void add(Html& html, const Variable& variable, const Drawing::Node& node, double radius) {
    const std::string name = shortened(variable.name, roomy_ ? 20 : 12);
    for (const double rise : {-radius - 0.35 * size_, radius + size_}) {
      if (!roomy_ && !claim({node.x, node.y + rise, 0.33 * size_ * static_cast<double>(name.size())}))
        continue;
      html.add("<text y='{:.1f}' style='font-size:{}px'>{}</text>", rise, size_, name);
      break;
    }
    // A sign refers to the second levels.
    if (roomy_ && variable.levels.size() == 2 && variable.levels[1] != "1")
      html.add("<text class='level' y='21'>{}</text>", shortened(variable.levels[1], 20));
  }

 private:
  struct Box {
    double x, y, half_width;
  };

  bool claim(const Box& box) {
    const bool free = std::ranges::none_of(taken_, [&](const Box& other) {
      return std::abs(box.x - other.x) < box.half_width + other.half_width &&
             std::abs(box.y - other.y) < size_;
    });
    if (free) taken_.push_back(box);
    return free;
  }

  bool roomy_;
  double size_;
  std::vector<Box> taken_;
};

void add_nodes(Html& html, const Distribution& model, const Drawing& drawing) {
  const double radius =
      std::clamp(std::min(drawing.spacing / 10, 28 / std::sqrt(drawing.nodes.size())), 2.0, 7.0);
  NameWriter names(drawing.nodes.size());
  for (const Drawing::Node& node : drawing.nodes) {
    const Variable& variable = model.variables[node.variable];
    html.add("<g class='node' transform='translate({:.1f} {:.1f})'><title>{}</title><circle r='{:.1f}'/>",
             node.x, node.y, variable.name, radius);
    if (drawing.nodes.size() <= 120) names.add(html, variable, node, radius);
    html.add("</g>\n");
  }
}

// What the colours mean, in the user's own words if all the binary variables have the same levels.
std::vector<KeyEntry> sign_key(const Distribution& model, const Drawing& drawing) {
  const auto is_trend = [](const Drawing::Line& line) { return line.edge.sign && !line.edge.is_binary; };
  if (std::ranges::any_of(drawing.lines, is_trend))
    return {{"positive", "rise together"}, {"negative", "one rises as the other falls"}};
  std::set<std::vector<std::string>> pairs;
  for (const Drawing::Node& node : drawing.nodes) {
    if (model.terms.levels(node.variable) == 2) pairs.insert(model.variables[node.variable].levels);
  }
  if (pairs.size() != 1) return {{"positive", "second levels go together"}, {"negative", "avoid each other"}};
  const std::string first = shortened((*pairs.begin())[0], 20), second = shortened((*pairs.begin())[1], 20);
  return {{"positive", fmt::format("{0} goes with {0}", second)},
          {"negative", fmt::format("{} goes with {}", second, first)}};
}

Html key_paragraph(std::span<const KeyEntry> key) {
  if (key.empty()) return {};
  Html html;
  html.add("<p class='key'>");
  for (const KeyEntry& entry : key) {
    if (*entry.classes == 0) {
      html.add("<span>{}</span>", entry.text);
    } else {
      html.add("<span class='line {}'>{}</span> ", entry.classes, entry.text);
    }
  }
  return html.add("</p>");
}

}  // namespace

std::vector<KeyEntry> network_key(const Distribution& model, const Drawing& drawing) {
  const auto any = [&](const auto& test) {
    return std::ranges::any_of(drawing.lines, test, &Drawing::Line::edge);
  };
  std::vector<KeyEntry> key;
  if (drawing.lines.empty()) return key;
  if (any([](const EdgeStrength& edge) { return edge.sign.has_value(); })) key = sign_key(model, drawing);
  if (any([](const EdgeStrength& edge) { return !edge.sign; }))
    key.push_back({"unsigned", "no order or no trend, so no sign"});
  if (any([&](const EdgeStrength& edge) { return !is_determined(model, edge); }))
    key.push_back({"unsigned doubtful", "not determined"});
  key.push_back({"", fmt::format("widest: strength {:.2g}", full_strength(model, drawing))});
  return key;
}

Html network_shapes(const Distribution& model, const Drawing& drawing) {
  Html html;
  add_lines(html, model, drawing, full_strength(model, drawing));
  add_nodes(html, model, drawing);
  return html;
}

Html draw_network(const Distribution& model, const Drawing& drawing) {
  return Html().add(
      "<svg class='network' viewBox='0 0 {} {:.0f}' role='img' aria-label='the network'>\n{}</svg>{}",
      kDrawingWidth, drawing.height, network_shapes(model, drawing),
      key_paragraph(network_key(model, drawing)));
}

}  // namespace hopfit
