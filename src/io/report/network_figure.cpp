#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <queue>

#include "io/report/parts.hpp"
#include "model/layout.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kDrawnVariables = 200;
constexpr std::size_t kDrawnLatticeSide = 40;

// Scales positions to fill the picture, leaving room for names. One axis may grow `stretch` times the other.
void place_nodes(Drawing& drawing, double stretch) {
  const auto [left, right] = std::ranges::minmax(drawing.nodes, {}, &Drawing::Node::x);
  const auto [top, bottom] = std::ranges::minmax(drawing.nodes, {}, &Drawing::Node::y);
  const bool named = drawing.nodes.size() <= kNamedNodes;
  const double margin = named ? 30 : 18;
  const double most_x = (kDrawingWidth - (named ? 150 : 60)) / std::max(right.x - left.x, 2.0);
  const double most_y = (drawing.nodes.size() <= 15 ? 340 : 480) / std::max(bottom.y - top.y, 2.0);
  const double scale_x = std::min(most_x, stretch * most_y);
  const double scale_y = std::min(most_y, stretch * most_x);
  drawing.spacing = std::min(scale_x, scale_y);
  drawing.height = (bottom.y - top.y) * scale_y + 2 * margin;
  for (Drawing::Node& node : drawing.nodes) {
    node.x = kDrawingWidth / 2 + (node.x - (left.x + right.x) / 2) * scale_x;
    node.y = margin + (node.y - top.y) * scale_y;
  }
}

// A lattice's last two dimensions, at the middle of any others. Edges that wrap around are left out.
struct LatticeSlice {
  LatticeSlice(std::span<const EdgeStrength> edges, std::span<const std::size_t> sides)
      : rows(sides[sides.size() - 2]), columns(sides.back()) {
    for (const std::size_t side : sides.first(sides.size() - 2)) first = first * side + side / 2;
    first *= rows * columns;
    std::ranges::copy_if(edges, std::back_inserter(inside), [&](const EdgeStrength& edge) {
      const std::size_t span = edge.to - edge.from;
      return edge.from >= first && edge.to < first + rows * columns && (span == 1 || span == columns);
    });
  }

  bool is_tiled() const { return std::max(rows, columns) > kDrawnLatticeSide; }

  Drawing drawing() const {
    Drawing drawing;
    for (const EdgeStrength& edge : inside)
      drawing.lines.push_back({edge.from - first, edge.to - first, edge});
    for (std::size_t v = 0; v < rows * columns; ++v) {
      const std::size_t row = v / columns;
      drawing.nodes.push_back(
          {static_cast<VariableId>(first + v), static_cast<double>(v % columns), static_cast<double>(row)});
    }
    place_nodes(drawing, 1);
    return drawing;
  }

  Html tiles() const {
    std::vector<EdgeStrength> from_zero = inside;
    for (EdgeStrength& edge : from_zero) {
      edge.from -= first;
      edge.to -= first;
    }
    return lattice_tiles(from_zero, rows, columns);
  }

  std::size_t rows, columns, first = 0;
  std::vector<EdgeStrength> inside;
};

// Empty unless the graph is best shown as a map.
std::vector<std::size_t> map_sides(const Distribution& model) {
  std::vector<std::size_t> sides = recognise_lattice(Graph(model.terms));
  if (sides.size() > 2 && model.variables.size() <= kDrawnVariables) sides.clear();
  return sides;
}

Html lattice_map(const Distribution& model, std::span<const EdgeStrength> edges,
                 std::span<const std::size_t> sides) {
  const LatticeSlice slice(edges, sides);
  Html html = slice.is_tiled() ? slice.tiles() : draw_network(model, slice.drawing());
  return html.add(
      "<p class='caption'>{} {} × {} lattice, with {} at the top left{}. ",
      sides.size() > 2 ? "The middle slice, a" : "A", slice.rows, slice.columns,
      model.variables[slice.first].name,
      slice.inside.size() < edges.size() ? "; edges that leave it or wrap around are not drawn" : "");
}

// Grows from the strongest edge along the strongest edges, as Prim's algorithm does, and starts again when a
// component runs out. So even of a vast graph, what is drawn hangs together.
class StrongPart {
 public:
  StrongPart(std::size_t variables, std::span<const EdgeStrength> edges)
      : edges_(edges), around_(Ragged<std::size_t>::grouped(variables, [&](const auto& add) {
          for (std::size_t e = 0; e < edges.size(); ++e) {
            add(edges[e].from, e);
            add(edges[e].to, e);
          }
        })) {
    std::vector<Entry> all(edges.size());
    for (std::size_t e = 0; e < edges.size(); ++e) all[e] = {edges[e].size, e};
    for (std::priority_queue<Entry> seeds({}, std::move(all)); !seeds.empty() && has_room(); seeds.pop())
      grow_from(edges[seeds.top().second].from);
    for (VariableId v = 0; variables <= kNamedNodes && v < variables; ++v) grow_from(v);
  }

  // The edges that it grew along, and the strongest others: about three a variable, or sixty.
  Drawing drawing() {
    std::ranges::sort(others_, std::greater());
    others_.resize(std::min(others_.size(), std::max<std::size_t>(2 * node_of_.size(), 60)));
    for (const Entry& entry : others_) add_line(edges_[entry.second]);
    return drawing_;
  }

 private:
  using Entry = std::pair<double, std::size_t>;

  bool has_room() const { return node_of_.size() < kDrawnVariables; }
  void add_line(const EdgeStrength& edge) {
    drawing_.lines.push_back({node_of_[edge.from], node_of_[edge.to], edge});
  }

  void join(VariableId v) {
    node_of_.emplace(v, drawing_.nodes.size());
    drawing_.nodes.push_back({v, 0, 0});
    for (const std::size_t e : around_[v]) {
      if (!node_of_.contains(edges_[e].from) || !node_of_.contains(edges_[e].to))
        frontier_.emplace(edges_[e].size, e);
    }
  }

  void grow_from(VariableId start) {
    if (node_of_.contains(start)) return;
    for (join(start); !frontier_.empty();) {
      const Entry entry = frontier_.top();
      frontier_.pop();
      const EdgeStrength& edge = edges_[entry.second];
      const VariableId next = node_of_.contains(edge.from) ? edge.to : edge.from;
      if (node_of_.contains(next)) {
        others_.push_back(entry);
      } else if (has_room()) {
        join(next);
        add_line(edge);
      }
    }
  }

  std::span<const EdgeStrength> edges_;
  Ragged<std::size_t> around_;
  std::map<VariableId, std::size_t> node_of_;
  std::priority_queue<Entry> frontier_;
  std::vector<Entry> others_;
  Drawing drawing_;
};

// The strongest edge is drawn about half as long as the weakest.
void lay_out(Drawing& drawing) {
  double strongest = 1e-9;
  for (const Drawing::Line& line : drawing.lines) strongest = std::max(strongest, line.edge.size);
  std::vector<Spring> springs(drawing.lines.size());
  std::ranges::transform(drawing.lines, springs.begin(), [&](const Drawing::Line& line) {
    return Spring{static_cast<std::uint32_t>(line.from), static_cast<std::uint32_t>(line.to),
                  1.3 - 0.6 * std::sqrt(line.edge.size / strongest)};
  });
  const std::vector<Position> positions = spring_layout(drawing.nodes.size(), springs);
  for (std::size_t i = 0; i < positions.size(); ++i)
    drawing.nodes[i] = {drawing.nodes[i].variable, positions[i].x, positions[i].y};
  place_nodes(drawing, 1.5);
}

Drawing spring_drawing(const Distribution& model, std::span<const EdgeStrength> edges) {
  Drawing drawing = StrongPart(model.variables.size(), edges).drawing();
  if (!drawing.nodes.empty()) lay_out(drawing);
  return drawing;
}

Html spring_map(const Distribution& model, std::span<const EdgeStrength> edges) {
  const Drawing drawing = spring_drawing(model, edges);
  Html html = draw_network(model, drawing);
  html.add("<p class='caption'>");
  if (drawing.lines.size() < edges.size()) {
    html.add("<b>Only the strongest part is drawn:</b> {} of {}, and {} of {}. ",
             grouped_digits(drawing.nodes.size()), counted(model.variables.size(), "variable"),
             grouped_digits(drawing.lines.size()), counted(edges.size(), "edge"));
  } else if (drawing.nodes.size() < model.variables.size()) {
    html.add("Not drawn: {} with no edge. ",
             counted(model.variables.size() - drawing.nodes.size(), "variable"));
  }
  return html;
}

}  // namespace

Drawing network_drawing(const Distribution& model, std::span<const EdgeStrength> edges) {
  if (const std::vector<std::size_t> sides = map_sides(model); !sides.empty()) {
    if (const LatticeSlice slice(edges, sides); !slice.is_tiled()) return slice.drawing();
  }
  return spring_drawing(model, edges);
}

Html network_figure(const Distribution& model, std::span<const EdgeStrength> edges) {
  if (edges.empty()) return Html().add("<p>The model has no edges.</p>");
  const std::vector<std::size_t> sides = map_sides(model);
  Html html = sides.empty() ? spring_map(model, edges) : lattice_map(model, edges, sides);
  html.add(
      "Strength is the norm of a pair's sum-to-zero table: for two binary variables, half the log odds "
      "ratio.");
  std::size_t higher = 0;
  for (TermId t = 0; t < model.terms.size(); ++t) higher += model.terms[t].size() > 2 ? 1 : 0;
  if (higher > 0) html.add(" It leaves out the {} of three or more variables.", counted(higher, "term"));
  return html.add("</p>{}", edges.size() > 60 ? strength_histogram(edges) : Html());
}

}  // namespace hopfit
