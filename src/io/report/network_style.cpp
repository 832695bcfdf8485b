#include <algorithm>
#include <cmath>

#include "io/report/drawing.hpp"

namespace hopfit {

// An edge that only a prior holds back does not set the full size.
NetworkStyle::NetworkStyle(const Drawing& drawing)
    : widest_(std::clamp(std::min(drawing.spacing / 6.5, 1.1 * drawing.radius), 3.0, 8.5)),
      is_dense_(drawing.lines.size() > 3 * drawing.nodes.size()) {
  std::vector<double> sizes;
  for (const Drawing::Line& line : drawing.lines) {
    if (line.edge.is_determined() && line.edge.size > 0) sizes.push_back(line.edge.size);
  }
  if (sizes.empty()) sizes.push_back(1);
  std::ranges::sort(sizes);
  full_size_ = sizes.back();
  strong_size_ = sizes[sizes.size() * 95 / 100];
  constexpr double kTypicalInCrowd = 1.8;  // the width of the median edge, at most
  if (is_dense_)
    widest_ = std::min(widest_, std::max(kTypicalInCrowd * full_size_ / sizes[sizes.size() / 2], 4.0));
}

double NetworkStyle::share_of(const NetworkEdge& edge) const { return std::min(edge.size / full_size_, 1.0); }

double NetworkStyle::width_of(const NetworkEdge& edge) const {
  return 0.5 + (widest_ - 0.5) * share_of(edge);
}

Html NetworkStyle::edge_attributes(const NetworkEdge& edge) const {
  const auto [sign, colour] = !edge.sign       ? std::pair("unsigned", "#69707c")
                              : *edge.sign < 0 ? std::pair("negative", "#d1492e")
                                               : std::pair("positive", "#1f6fc0");
  const double width = width_of(edge);
  // Weak edges fade, and more so where they would hide the strong ones.
  const double strength = std::min(edge.size / strong_size_, 1.0);
  const double opacity = is_dense_ ? 0.15 + 0.8 * strength * strength : 0.35 + 0.55 * strength;
  const char* const doubt = !edge.is_determined() ? " doubtful" : edge.is_unstable() ? " unstable" : "";
  Html html;
  html.add("class='edge {}{}' stroke='{}' stroke-width='{:.1f}' stroke-opacity='{:.2f}'", sign, doubt, colour,
           width, opacity);
  if (!edge.is_determined()) return html.add(" stroke-dasharray='1.5 1.5'");
  return edge.is_unstable() ? html.add(" stroke-dasharray='{:.1f} {:.1f}'", 4 + width, 3 + width / 2) : html;
}

Html NetworkStyle::band_attributes(const NetworkEdge& edge) const {
  return Html().add("class='differs' stroke='#f5c211' stroke-opacity='0.7' stroke-width='{:.1f}'",
                    width_of(edge) + 7);
}

// Light, so that a name can stand on it. Beyond the list, the hue turns by the golden angle.
std::string NetworkStyle::node_colour(std::uint32_t colour) {
  constexpr const char* kColours[] = {"#8fc2f0", "#f9b872", "#8ad4a8", "#cbaae8", "#f5e27f", "#f6a6bd",
                                      "#7fdbe0", "#bccb6c", "#cfab8e", "#9aa3dc", "#ef8a80", "#c4c8ce",
                                      "#e58fe0", "#55b8a8", "#d9f2b0", "#d4b23f"};
  if (colour == NetworkContent::kNoColour) return "#ffffff";
  if (colour < std::size(kColours)) return kColours[colour];
  const auto channel = [&](double phase) {
    return std::lround((colour % 2 == 0 ? 170 : 195) + 60 * std::cos(2.39996 * colour + phase));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(2.094), channel(4.189));
}

}  // namespace hopfit
