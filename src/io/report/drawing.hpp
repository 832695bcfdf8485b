#pragma once

#include <string>
#include <vector>

#include <set>
#include "io/report/html.hpp"
#include "io/report/labels.hpp"
#include "text/report_content.hpp"

// The network's figure, from the choice of what to draw to its SVG.
namespace hopfit {

/// Some variables and edges, with their places in a picture whose names have kFontSize.
struct Drawing {
  struct Node {
    VariableId variable;
    double x = 0, y = 0;
    std::vector<std::string> name{};  ///< by line
    std::string level{};              ///< the one that a sign refers to, as a last line, or empty
    double name_width = 0;
    double name_x = 0, name_y = 0;  ///< the middle of those lines, from the node's

    double name_height() const {
      return kLineHeight * static_cast<double>(name.size() + (level.empty() ? 0 : 1));
    }
  };
  struct Line {
    std::size_t from, to;  ///< in `nodes`
    NetworkEdge edge;
    double bend = 0;  ///< how far its middle lies to the right of the straight way
  };

  std::vector<Node> nodes;
  std::vector<Line> lines;
  double width = 0, height = 0;
  double radius = 0;
  double spacing = 0;  ///< between neighbouring nodes, roughly
  bool are_names_inside = false;
};

/// A small lattice as a map, or any other graph by springs. Of a large one, only the strongest part.
Drawing network_drawing(const Distribution& model, const NetworkContent& network);
/// Without places. Even of a vast graph, what it keeps hangs together. Nodes without a line come last.
Drawing strongest_part(std::size_t variables, std::span<const NetworkEdge> edges);

/// The different pairs of levels that its binary variables have.
std::set<std::vector<std::string>> binary_levels(const Distribution& model, const Drawing& drawing);
/// These give the nodes their names and places, so that no name covers a node or another name.
void arrange_by_springs(const Distribution& model, const NetworkContent& network, Drawing& drawing);
void arrange_in_rows(const Distribution& model, std::size_t columns, Drawing& drawing);

/// How edges and nodes look. All is in attributes, so that a copy of the SVG looks the same anywhere.
class NetworkStyle {
 public:
  static constexpr const char* kInk = "#1d2430";
  static constexpr const char* kSoftInk = "#59626f";

  explicit NetworkStyle(const Drawing& drawing);

  /// The size that gets the full width.
  double full_size() const { return full_size_; }
  Html edge_attributes(const NetworkEdge& edge) const;
  /// Of the band under an edge that differs between groups.
  Html band_attributes(const NetworkEdge& edge) const;
  static std::string node_colour(std::uint32_t colour);

 private:
  double share_of(const NetworkEdge& edge) const;
  double width_of(const NetworkEdge& edge) const;

  double full_size_ = 0, strong_size_ = 0, widest_;
  bool is_dense_;
};

/// An entry of the key: SVG elements within `sample_width` by 14, and their meaning.
struct KeyEntry {
  Html sample;
  std::string text;
  double sample_width = 24;
};
/// In groups, each of which starts a line.
std::vector<std::vector<KeyEntry>> network_key(const Distribution& model, const NetworkContent& network,
                                               const Drawing& drawing);

/// A whole SVG document, with the key below the network.
Html draw_network(const Distribution& model, const NetworkContent& network, const Drawing& drawing);

}  // namespace hopfit
