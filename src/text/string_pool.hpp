#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "model/ragged.hpp"

namespace hopfit {

/// Numbers distinct strings from 0, in order of arrival, with no allocation for each.
class StringPool {
 public:
  explicit StringPool(std::size_t expected = 0);

  std::size_t size() const { return strings_.size(); }
  std::string_view operator[](std::size_t id) const { return {strings_[id].data(), strings_[id].size()}; }

  /// The string's number, and whether it is new.
  std::pair<std::uint32_t, bool> add(std::string_view text);
  std::optional<std::uint32_t> find(std::string_view text) const;

 private:
  static constexpr std::uint32_t kFree = ~std::uint32_t{0};
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t id = kFree;
  };

  std::size_t locate(std::string_view text, std::uint32_t hash) const;
  void grow();

  Ragged<char> strings_;
  std::vector<Slot> slots_;
};

}  // namespace hopfit
