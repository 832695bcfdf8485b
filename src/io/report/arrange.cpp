#include <algorithm>
#include <cmath>
#include <set>

#include <tuple>
#include "io/report/drawing.hpp"
#include "io/report/extent.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kFewNodes = 15;

// Whether the key cannot say for all variables which level a sign refers to.
bool have_different_levels(const Distribution& model, const Drawing& drawing) {
  const auto pairs = binary_levels(model, drawing);
  return pairs.size() > 1 || std::ranges::any_of(drawing.lines, [&](const Drawing::Line& line) {
           return !pairs.empty() && line.edge.sign && !line.edge.is_binary;
         });
}

void write_names(const Distribution& model, Drawing& drawing) {
  constexpr std::size_t kMostCharacters = 48;
  constexpr double kLineWidth = 120;
  constexpr double kWidestInside = 32;
  std::vector<std::string> names;
  names.reserve(drawing.nodes.size());
  for (const Drawing::Node& node : drawing.nodes) names.push_back(model.variables[node.variable].name);
  names = distinct_labels(names, kMostCharacters);
  const bool with_levels = drawing.nodes.size() <= kFewNodes && have_different_levels(model, drawing);
  double widest = 0;
  for (std::size_t i = 0; i < names.size(); ++i) {
    Drawing::Node& node = drawing.nodes[i];
    node.name = wrapped(names[i], kLineWidth);
    if (const auto& levels = model.variables[node.variable].levels; with_levels && levels.size() == 2)
      node.level = distinct_labels(levels, kMostCharacters / 2)[1];
    node.name_width = text_width(node.level);
    for (const std::string& line : node.name) node.name_width = std::max(node.name_width, text_width(line));
    widest = std::max(widest, node.name_width += 4);
  }
  drawing.are_names_inside = widest <= kWidestInside + 4 && !with_levels;
  drawing.radius = drawing.are_names_inside     ? std::max(widest / 2 + 1, 13.0)
                   : drawing.nodes.size() <= 40 ? 9
                                                : 7;
}

// Of a node with its name, and the room that lets an edge be seen between two.
Extent extent_of(const Drawing& drawing, const Drawing::Node& node) {
  const double side = 2 * drawing.radius + 9;
  return Extent::around(node.x, node.y, side, side)
      .joined(Extent::around(node.x + node.name_x, node.y + node.name_y, node.name_width + 4,
                             node.name_height() + 4));
}

std::vector<Extent> extents_of(const Drawing& drawing) {
  std::vector<Extent> extents;
  extents.reserve(drawing.nodes.size());
  for (const Drawing::Node& node : drawing.nodes) extents.push_back(extent_of(drawing, node));
  return extents;
}

void scale_places(Drawing& drawing, double along_x, double along_y) {
  for (Drawing::Node& node : drawing.nodes) {
    node.x *= along_x;
    node.y *= along_y;
  }
}

// From a node to the nearest other.
double median_gap(const Drawing& drawing) {
  std::vector<double> gaps;
  for (const Drawing::Node& node : drawing.nodes) {
    double least = 1e6;
    for (const Drawing::Node& other : drawing.nodes) {
      const double x = node.x - other.x, y = node.y - other.y;
      if (&node != &other) least = std::min(least, x * x + y * y);
    }
    gaps.push_back(std::sqrt(least));
  }
  std::ranges::sort(gaps);
  return std::max(gaps[gaps.size() / 2], 1e-3);
}

Extent frame_of(const Drawing& drawing) {
  Extent all = extent_of(drawing, drawing.nodes[0]);
  for (const Extent& extent : extents_of(drawing)) all = all.joined(extent);
  return all;
}

// Gives a typical node the room that it and its name take, and leans towards the shape of a page's figure.
void spread_out(Drawing& drawing) {
  constexpr double kAspect = 1.4;
  const auto count = static_cast<double>(drawing.nodes.size());
  double area = 0;
  for (const Drawing::Node& node : drawing.nodes)
    area += (node.name_width + 2 * drawing.radius) * (node.name_height() + drawing.radius) / count;
  drawing.spacing = drawing.are_names_inside ? 2 * drawing.radius + 160 / std::sqrt(count)
                                             : std::max(std::sqrt(area), 230 / std::sqrt(count));
  const double scale = drawing.spacing / median_gap(drawing);
  scale_places(drawing, scale, scale);
  const Extent all = frame_of(drawing);
  const double stretch =
      std::clamp(std::sqrt(kAspect * (all.bottom - all.top) / (all.right - all.left)), 0.85, 1.15);
  scale_places(drawing, stretch, 1 / stretch);
}

// As an area: what a node's name covers of the other nodes and names, and of the edges.
double cover_of(const Drawing& drawing, std::span<const Extent> extents, std::size_t i) {
  constexpr double kCoveredEdge = 100;
  const Drawing::Node& node = drawing.nodes[i];
  const Extent own = extent_of(drawing, node);
  double cover = 0;
  for (std::size_t j = 0; j < extents.size(); ++j) {
    if (j != i)
      cover += std::max(own.shared_width(extents[j]), 0.0) * std::max(own.shared_height(extents[j]), 0.0);
  }
  const Extent name =
      Extent::around(node.x + node.name_x, node.y + node.name_y, node.name_width, node.name_height());
  const auto place = [&](std::size_t j) { return Position{drawing.nodes[j].x, drawing.nodes[j].y}; };
  for (const Drawing::Line& line : drawing.lines)
    cover += name.is_crossed(place(line.from), place(line.to)) ? kCoveredEdge : 0;
  return cover;
}

// Puts each name on the side where it covers least.
void choose_sides(Drawing& drawing) {
  std::vector<Extent> extents = extents_of(drawing);
  for (std::size_t i = 0; i < drawing.nodes.size(); ++i) {
    Drawing::Node& node = drawing.nodes[i];
    const double across = drawing.radius + node.name_width / 2 + 1;
    const double down = drawing.radius + node.name_height() / 2 + 1;
    const double aside = std::max(node.name_width / 2 - drawing.radius, 0.0);
    std::tuple best{HUGE_VAL, 0.0, 0.0};
    for (const auto& [x, y] : {Position{0, down},
                               {0, -down},
                               {across, 0},
                               {-across, 0},
                               {aside, down},
                               {aside, -down},
                               {-aside, down},
                               {-aside, -down}}) {
      node.name_x = x;
      node.name_y = y;
      if (const double cover = cover_of(drawing, extents, i); cover < std::get<0>(best)) best = {cover, x, y};
    }
    std::tie(std::ignore, node.name_x, node.name_y) = best;
    extents[i] = extent_of(drawing, node);
  }
}

// Moves each two that overlap apart, the shorter way. Returns whether any did.
bool push_apart(Drawing& drawing) {
  bool has_moved = false;
  std::vector<Extent> extents = extents_of(drawing);
  for (std::size_t i = 0; i < extents.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double width = extents[i].shared_width(extents[j]);
      const double height = extents[i].shared_height(extents[j]);
      if (width <= 0 || height <= 0) continue;
      const auto axis = width < height ? &Drawing::Node::x : &Drawing::Node::y;
      const bool is_before = width < height ? extents[i].right - extents[j].left <= width
                                            : extents[i].bottom - extents[j].top <= height;
      const double step = (is_before ? 1 : -1) * (std::min(width, height) / 2 + 0.3);
      drawing.nodes[i].*axis -= step;
      drawing.nodes[j].*axis += step;
      for (const std::size_t k : {i, j}) extents[k] = extent_of(drawing, drawing.nodes[k]);
      has_moved = true;
    }
  }
  return has_moved;
}

// A jam is eased by enlarging the picture, so this ends.
void remove_overlaps(Drawing& drawing) {
  constexpr int kChoosingRounds = 3;
  constexpr int kPatience = 15;

  for (int round = 0; round < kChoosingRounds && !drawing.are_names_inside; ++round) {
    choose_sides(drawing);
    if (round > 0) push_apart(drawing);
  }
  for (int round = 1; push_apart(drawing); ++round) {
    if (round % kPatience == 0) scale_places(drawing, 1.04, 1.04);
  }
}

// Sets variables without an edge in lines below the rest, where they take little room.
void add_loose_nodes(Drawing& drawing, std::span<const Drawing::Node> loose) {
  constexpr double kLeastWidth = 400;
  const Extent rest = drawing.nodes.empty() ? Extent{} : frame_of(drawing);
  Position next{rest.left, rest.bottom + 8};
  double bottom = next.y;
  for (Drawing::Node node : loose) {
    if (!drawing.are_names_inside) node.name_x = drawing.radius + node.name_width / 2 + 1;
    const Extent own = extent_of(drawing, node);
    if (next.x + own.right - own.left > std::max(rest.right, rest.left + kLeastWidth))
      next = {rest.left, bottom};
    node.x = next.x - own.left;
    node.y = next.y - own.top;
    next.x += own.right - own.left + 4;
    bottom = std::max(bottom, node.y + own.bottom);
    drawing.nodes.push_back(std::move(node));
  }
}

// How deep the edge would run under other nodes, with this bend.
double hidden_depth(const Drawing& drawing, const Drawing::Line& line, double bend) {
  const Drawing::Node& from = drawing.nodes[line.from];
  const double dx = drawing.nodes[line.to].x - from.x, dy = drawing.nodes[line.to].y - from.y;
  const double length = std::hypot(dx, dy);
  double depth = 0;
  for (const Drawing::Node& node : drawing.nodes) {
    const double along = ((node.x - from.x) * dx + (node.y - from.y) * dy) / (length * length);
    const double aside = ((node.y - from.y) * dx - (node.x - from.x) * dy) / length;
    if (along > 0.01 && along < 0.99)
      depth += std::max(drawing.radius + 3 - std::abs(aside - 4 * bend * along * (1 - along)), 0.0);
  }
  return depth;
}

// An edge that ran under a third node would look like two. In a crowd no bend helps.
void bend_edges(Drawing& drawing) {
  constexpr std::size_t kCrowd = 120;
  if (drawing.nodes.size() > kCrowd) return;
  for (Drawing::Line& line : drawing.lines) {
    double least = HUGE_VAL;
    for (const double radii : {0.0, 0.5, -0.5, 1.0, -1.0, 1.5, -1.5, 2.0, -2.0}) {
      const double cost = hidden_depth(drawing, line, radii * drawing.radius) + std::abs(radii);
      if (cost < least) line.bend = radii * drawing.radius;
      least = std::min(least, cost);
    }
  }
}

void place_by_springs(const NetworkContent& network, Drawing& drawing) {
  std::vector<std::uint32_t> communities;
  communities.reserve(drawing.nodes.size());
  for (const Drawing::Node& node : drawing.nodes)
    communities.push_back(network.communities.empty() ? 0 : network.communities[node.variable]);
  const double full_size = NetworkStyle(drawing).full_size();
  std::vector<Spring> springs;
  springs.reserve(drawing.lines.size());
  for (const auto& [from, to, edge, bend] : drawing.lines) {
    springs.push_back({static_cast<std::uint32_t>(from), static_cast<std::uint32_t>(to),
                       std::min(edge.size / full_size, 1.0)});
  }
  const std::vector<Position> positions = spring_layout(communities, springs);
  for (std::size_t i = 0; i < positions.size(); ++i) {
    drawing.nodes[i].x = positions[i].x;
    drawing.nodes[i].y = positions[i].y;
  }
}

void fit_frame(Drawing& drawing) {
  constexpr double kMargin = 10;
  const Extent all = frame_of(drawing);
  for (Drawing::Node& node : drawing.nodes) {
    node.x += kMargin - all.left;
    node.y += kMargin - all.top;
  }
  drawing.width = all.right - all.left + 2 * kMargin;
  drawing.height = all.bottom - all.top + 2 * kMargin;
}

}  // namespace

std::set<std::vector<std::string>> binary_levels(const Distribution& model, const Drawing& drawing) {
  std::set<std::vector<std::string>> pairs;
  for (const Drawing::Node& node : drawing.nodes) {
    if (model.terms.levels(node.variable) == 2) pairs.insert(model.variables[node.variable].levels);
  }
  return pairs;
}

void arrange_by_springs(const Distribution& model, const NetworkContent& network, Drawing& drawing) {
  if (drawing.nodes.empty()) return;
  write_names(model, drawing);
  std::size_t joined = 0;
  for (const Drawing::Line& line : drawing.lines) joined = std::max({joined, line.from + 1, line.to + 1});
  const std::vector<Drawing::Node> loose(drawing.nodes.begin() + static_cast<std::ptrdiff_t>(joined),
                                         drawing.nodes.end());
  drawing.nodes.resize(joined);
  drawing.spacing = 4 * drawing.radius;
  if (joined > 0) {
    place_by_springs(network, drawing);
    spread_out(drawing);
    remove_overlaps(drawing);
    bend_edges(drawing);
  }
  add_loose_nodes(drawing, loose);
  fit_frame(drawing);
}

// A name that is not inside its node lies in the square above and to the right.
void arrange_in_rows(const Distribution& model, std::size_t columns, Drawing& drawing) {
  write_names(model, drawing);
  if (!drawing.are_names_inside) drawing.radius = 4.5;
  drawing.spacing =
      std::max(2 * drawing.radius + 20, 250 / std::sqrt(static_cast<double>(drawing.nodes.size())));
  for (Drawing::Node& node : drawing.are_names_inside ? std::span<Drawing::Node>() : drawing.nodes) {
    node.name_x = node.name_width / 2 + drawing.radius / 2;
    node.name_y = -node.name_height() / 2 - drawing.radius;
    drawing.spacing =
        std::max(drawing.spacing, std::max(node.name_width, node.name_height()) + 2 * drawing.radius);
  }
  for (std::size_t i = 0; i < drawing.nodes.size(); ++i) {
    const std::size_t row = i / columns;
    drawing.nodes[i].x = drawing.spacing * static_cast<double>(i % columns);
    drawing.nodes[i].y = drawing.spacing * static_cast<double>(row);
  }
  fit_frame(drawing);
}

}  // namespace hopfit
