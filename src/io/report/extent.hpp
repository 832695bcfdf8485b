#pragma once

#include <algorithm>

#include "model/layout.hpp"

namespace hopfit {

/// An upright rectangle, with y pointing down.
struct Extent {
  double left, top, right, bottom;

  static Extent around(double x, double y, double width, double height) {
    return {x - width / 2, y - height / 2, x + width / 2, y + height / 2};
  }
  Extent joined(const Extent& other) const {
    return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
            std::max(bottom, other.bottom)};
  }
  /// How far one must move to clear the other; not positive if it is clear.
  double shared_width(const Extent& other) const { return std::min(right - other.left, other.right - left); }
  double shared_height(const Extent& other) const { return std::min(bottom - other.top, other.bottom - top); }

  /// Whether the segment from a to b passes through it.
  bool is_crossed(Position a, Position b) const {
    if (std::max(a.x, b.x) < left || std::min(a.x, b.x) > right || std::max(a.y, b.y) < top ||
        std::min(a.y, b.y) > bottom)
      return false;
    const auto side = [&](double x, double y) { return (b.x - a.x) * (y - a.y) > (b.y - a.y) * (x - a.x); };
    return side(left, top) != side(right, bottom) || side(left, bottom) != side(right, top);
  }
};

}  // namespace hopfit
