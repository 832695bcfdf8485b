#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "text/string_pool.hpp"

namespace hopfit {

/// The number of a cell's text, shared by all columns.
using LabelId = std::uint32_t;

/// Numbers the texts of cells. A single ASCII character c is c ^ '0', so that a digit is its own number and
/// vector code needs no look-up.
class LabelPool {
 public:
  static constexpr LabelId kFirstLong = 128;
  static constexpr std::size_t kShortBytes = 7;

  std::size_t size() const { return kFirstLong + long_.size(); }
  std::string operator[](LabelId id) const {
    return id < kFirstLong ? std::string(1, static_cast<char>(id ^ '0'))
                           : std::string(long_[id - kFirstLong]);
  }

  /// The label's number, and whether the pool grew. `cell` is one of CsvTable::cells(), so may be read past.
  std::pair<LabelId, bool> add(std::string_view cell) {
    if (cell.size() > sizeof(Key)) return look_up(cell);
    const Key key = key_of(cell);
    const std::uint64_t hash =
        key[0] * 0x9E3779B97F4A7C15 + key[1] * 0xC2B2AE3D27D4EB4F + key[2] * 0x165667B19E3779F9;
    auto& [newer, older] = recent_[hash >> (64 - kRecentBits)];
    if (newer.holds(key, cell.size())) return {newer.id, false};
    if (older.holds(key, cell.size())) return {older.id, false};
    const auto found = look_up(cell);
    older = std::exchange(newer, {key, static_cast<std::uint32_t>(cell.size()), found.first});
    return found;
  }

  /// The same for a cell of at most kShortBytes, whose text and length fit one word.
  std::pair<LabelId, bool> add_short(std::string_view cell) {
    std::uint64_t key = 0;
    std::memcpy(&key, cell.data(), sizeof key);
    key = (key << 8 | 1) << 8 * (kShortBytes - cell.size());  // the lowest set bit tells the length
    auto& [known, id] = recent_short_[key * 0x9E3779B97F4A7C15 >> (64 - kRecentBits)];
    if (known == key) return {id, false};
    const auto found = add(cell);
    known = key;
    id = found.first;
    return found;
  }

 private:
  // Labels are short and repeat. A cache of whole keys finds them with no branch on their length.
  using Key = std::array<std::uint64_t, 3>;
  struct Recent {
    Key key{};
    std::uint32_t size = ~std::uint32_t{0};
    LabelId id = 0;

    bool holds(const Key& other, std::size_t other_size) const {
      return ((key[0] ^ other[0]) | (key[1] ^ other[1]) | (key[2] ^ other[2]) | (size ^ other_size)) == 0;
    }
  };
  static constexpr int kRecentBits = 10;

  static Key key_of(std::string_view cell) {
    static constexpr std::array<std::uint64_t, 6> kOnesThenZeros{~0ULL, ~0ULL, ~0ULL};
    const char* mask = reinterpret_cast<const char*>(kOnesThenZeros.data()) + sizeof(Key) - cell.size();
    const auto word = [](const char* bytes) {
      std::uint64_t value = 0;
      std::memcpy(&value, bytes, sizeof value);
      return value;
    };
    const char* text = cell.data();
    return {word(text) & word(mask), word(text + 8) & word(mask + 8), word(text + 16) & word(mask + 16)};
  }

  std::pair<LabelId, bool> look_up(std::string_view label) {
    if (label.size() == 1 && static_cast<unsigned char>(label[0]) < kFirstLong)
      return {label[0] ^ '0', false};
    const auto [id, is_new] = long_.add(label);
    return {kFirstLong + id, is_new};
  }

  StringPool long_;
  std::vector<std::pair<Recent, Recent>> recent_{std::size_t{1} << kRecentBits};
  std::vector<std::pair<std::uint64_t, LabelId>> recent_short_{std::size_t{1} << kRecentBits};
};

}  // namespace hopfit
