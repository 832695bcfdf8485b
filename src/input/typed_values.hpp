#pragma once

#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <span>
#include <utility>

#include "data/columns.hpp"
#include "hopfit/data.hpp"
#include "model/variable.hpp"

// The caller's numbers, in their own type.
namespace hopfit {

/// Calls visit with a value of the type.
template <class Visit>
auto with_type(Numbers::Type type, const Visit& visit) {
  using enum Numbers::Type;
  switch (type) {
    case kInt8:
      return visit(std::int8_t{});
    case kUint8:
      return visit(std::uint8_t{});
    case kInt16:
      return visit(std::int16_t{});
    case kUint16:
      return visit(std::uint16_t{});
    case kInt32:
      return visit(std::int32_t{});
    case kUint32:
      return visit(std::uint32_t{});
    case kInt64:
      return visit(std::int64_t{});
    case kUint64:
      return visit(std::uint64_t{});
    case kFloat32:
      return visit(float{});
    case kFloat64:
      break;
  }
  return visit(double{});
}

/// Contiguous values, which need not be aligned. Keeps a reference to them.
template <class T>
class Values {
 public:
  explicit Values(const Numbers& numbers)
      : numbers_(&numbers), bytes_(static_cast<const std::byte*>(numbers.first)) {
    if (!numbers.missing) return;
    if constexpr (std::is_integral_v<T>) {
      if (!std::in_range<T>(*numbers.missing)) return;
    }
    has_mark_ = true;
    mark_ = static_cast<T>(*numbers.missing);
  }

  const Numbers& numbers() const { return *numbers_; }
  T operator[](std::size_t row) const { return at(static_cast<std::ptrdiff_t>(row * sizeof(T))); }
  T at(std::ptrdiff_t offset) const {
    T value;
    std::memcpy(&value, bytes_ + offset, sizeof value);
    return value;
  }
  bool is_missing(T value) const {
    bool is_nan = false;
    if constexpr (!std::is_integral_v<T>) is_nan = std::isnan(value);
    return is_nan | (has_mark_ & (value == mark_));
  }

 private:
  const Numbers* numbers_;
  const std::byte* bytes_;
  bool has_mark_ = false;
  T mark_ = std::numeric_limits<T>::max();  // not a usual value, or a branch on it would be mispredicted
};

/// Writes each of the contiguous values less `first`. Returns the bitwise or of those codes, unless some
/// value is not one of the `count` whole numbers from `first`.
std::optional<Level> offset_codes(const Numbers& values, std::int32_t first, std::uint32_t count,
                                  std::span<Level> codes);

/// Packs contiguous values, less `first`, into a plane. Fails, and soon, unless they are aligned integers
/// that all give 0 or 1, and `first` is itself 0 or 1.
bool pack_two_codes(const Numbers& values, std::int32_t first, std::size_t rows, Word* plane);

}  // namespace hopfit
