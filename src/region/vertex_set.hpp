#pragma once

#include <cstdint>
#include <vector>

#include "model/variable.hpp"

namespace hopfit {

/// A set of vertices that empties in constant time.
class VertexSet {
 public:
  explicit VertexSet(std::size_t vertices) : stamps_(vertices) {}
  void clear() {
    if (++now_ == 0) stamps_.assign(stamps_.size(), now_++);
  }
  bool contains(VariableId v) const { return stamps_[v] == now_; }
  /// Returns whether v is new.
  bool insert(VariableId v) {
    const bool added = !contains(v);
    stamps_[v] = now_;
    return added;
  }

 private:
  std::vector<std::uint16_t> stamps_;
  std::uint16_t now_ = 1;
};

}  // namespace hopfit
