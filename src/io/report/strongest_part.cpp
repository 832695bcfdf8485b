#include <algorithm>
#include <map>
#include <queue>

#include "io/report/drawing.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kWhollyDrawn = 500;  // variables
constexpr std::size_t kPartlyDrawn = 200;
constexpr std::size_t kDrawnEdges = 2000;

// Grows from the strongest edge along the strongest edges, as Prim's algorithm does, and starts again when a
// component runs out.
class StrongPart {
 public:
  StrongPart(std::size_t variables, std::span<const NetworkEdge> edges)
      : most_(variables <= kWhollyDrawn ? variables : kPartlyDrawn),
        edges_(edges),
        around_(Ragged<std::size_t>::grouped(variables, [&](const auto& add) {
          for (std::size_t e = 0; e < edges.size(); ++e) {
            add(edges[e].from, e);
            add(edges[e].to, e);
          }
        })) {
    std::vector<Entry> all(edges.size());
    for (std::size_t e = 0; e < edges.size(); ++e) all[e] = {edges[e].size, e};
    for (std::priority_queue<Entry> seeds({}, std::move(all)); !seeds.empty() && has_room(); seeds.pop())
      grow_from(edges[seeds.top().second].from);
    for (VariableId v = 0; variables <= kWhollyDrawn && v < variables; ++v) grow_from(v);
  }

  // The edges that it grew along, and the strongest others.
  Drawing drawing() {
    std::ranges::sort(others_, std::greater());
    others_.resize(std::min(others_.size(), kDrawnEdges - drawing_.lines.size()));
    for (const Entry& entry : others_) add_line(edges_[entry.second]);
    return drawing_;
  }

 private:
  using Entry = std::pair<double, std::size_t>;

  bool has_room() const { return node_of_.size() < most_; }
  void add_line(const NetworkEdge& edge) {
    drawing_.lines.push_back({node_of_[edge.from], node_of_[edge.to], edge});
  }

  void join(VariableId v) {
    node_of_.emplace(v, drawing_.nodes.size());
    drawing_.nodes.push_back({v});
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
      const NetworkEdge& edge = edges_[entry.second];
      const VariableId next = node_of_.contains(edge.from) ? edge.to : edge.from;
      if (node_of_.contains(next)) {
        others_.push_back(entry);
      } else if (has_room()) {
        join(next);
        add_line(edge);
      }
    }
  }

  std::size_t most_;
  std::span<const NetworkEdge> edges_;
  Ragged<std::size_t> around_;
  std::map<VariableId, std::size_t> node_of_;
  std::priority_queue<Entry> frontier_;
  std::vector<Entry> others_;
  Drawing drawing_;
};

}  // namespace

Drawing strongest_part(std::size_t variables, std::span<const NetworkEdge> edges) {
  return StrongPart(variables, edges).drawing();
}

}  // namespace hopfit
