#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/string_pool.hpp"

namespace hopfit {

/// The number of a cell's text, shared by all columns.
using LabelId = std::uint32_t;

/// Numbers the texts of cells. A single ASCII character c is c ^ '0', so that a digit is its own number and
/// vector code needs no look-up.
class LabelPool {
 public:
  static constexpr LabelId kFirstLong = 128;

  std::size_t size() const { return kFirstLong + long_.size(); }
  std::string operator[](LabelId id) const {
    return id < kFirstLong ? std::string(1, static_cast<char>(id ^ '0'))
                           : std::string(long_[id - kFirstLong]);
  }

  /// The label's number, and whether the pool grew.
  std::pair<LabelId, bool> add(std::string_view label) {
    if (label.size() == 1 && static_cast<unsigned char>(label[0]) < kFirstLong)
      return {label[0] ^ '0', false};
    const auto [id, is_new] = long_.add(label);
    return {kFirstLong + id, is_new};
  }

 private:
  StringPool long_;
};

}  // namespace hopfit
