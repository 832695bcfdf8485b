#include <algorithm>

#include "data/vector_width.hpp"
#include "input/typed_values.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "input/typed_values_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace {

// The usual case, of whole numbers that are all codes. It is checked in their own type, whose lanes may be
// many.
template <class T>
bool offset_plainly(Values<T> values, std::int32_t first, std::uint32_t count, std::size_t start,
                    std::size_t end, Level* codes, Level& any_bits) {
  T least = values[start];
  T most = least;
  Level bits = 0;
  for (std::size_t row = start; row < end; ++row) {
    const T value = values[row];
    least = value < least ? value : least;
    most = value > most ? value : most;
    const auto code = static_cast<Level>(static_cast<Level>(value) - static_cast<Level>(first));
    bits |= codes[row] = code;
  }
  const std::optional<std::int64_t>& mark = values.numbers().missing;
  if (std::cmp_less(least, first) || std::cmp_greater_equal(most, std::int64_t{first} + count) ||
      (mark && std::cmp_less_equal(least, *mark) && std::cmp_less_equal(*mark, most))) {
    return false;
  }
  any_bits |= bits;
  return true;
}

// The loops have no branches, so that the compiler vectorises them.
template <class T>
std::optional<Level> offset_typed(Values<T> values, std::int32_t first, std::uint32_t count,
                                  std::span<Level> codes) {
  constexpr std::size_t kChunk = 1024;
  Level any_bits = 0;
  [[maybe_unused]] bool is_plain = true;
  for (std::size_t start = 0; start < codes.size(); start += kChunk) {
    std::uint32_t faults = 0;
    const std::size_t end = std::min(start + kChunk, codes.size());
    if constexpr (std::is_integral_v<T>) {
      if (is_plain && offset_plainly(values, first, count, start, end, codes.data(), any_bits)) continue;
      is_plain = false;
    }
    for (std::size_t row = start; row < end; ++row) {
      const T value = values[row];
      const bool is_missing = values.is_missing(value);
      T bounded = value;
      if constexpr (!std::is_integral_v<T>) bounded = std::abs(value) < T{1e9} ? value : T{0};
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): these are numbers
      const auto whole = static_cast<std::int32_t>(bounded);
      const std::uint32_t code = static_cast<std::uint32_t>(whole) - static_cast<std::uint32_t>(first);
      const bool has_wrapped = std::is_unsigned_v<T> && whole < 0;
      const bool is_wrong = (static_cast<T>(whole) != value) | has_wrapped | (code >= count);
      faults |= is_missing ? 0 : is_wrong;
      any_bits |= is_missing ? 0 : static_cast<Level>(code);
      codes[row] = is_missing ? kMissingLevel : static_cast<Level>(code);
    }
    if (faults != 0) return std::nullopt;
  }
  return any_bits;
}

template <class T>
bool pack_typed(const T* values, std::int32_t first, std::size_t rows, Word* plane) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr hn::CappedTag<T, 64> kValues;
  constexpr std::size_t kBytesAhead = 4096;  // the processor does not fetch ahead into the next page
  const auto one = hn::Set(kValues, 1);
  auto any_bits = hn::Zero(kValues);
  const auto pack_word = [&](const T* from) {
    Word word = 0;
    for (std::size_t bit = 0; bit < 64; bit += hn::MaxLanes(kValues)) {
      const auto some = hn::Sub(hn::LoadU(kValues, from + bit), hn::Set(kValues, static_cast<T>(first)));
      any_bits = hn::Or(any_bits, some);
      Word part = 0;
      hn::StoreMaskBits(kValues, hn::Eq(some, one), reinterpret_cast<std::uint8_t*>(&part));
      word |= part << bit;
    }
    return word;
  };
  const auto are_bits = [&] { return hn::AllTrue(kValues, hn::Eq(hn::Or(any_bits, one), one)); };
  for (std::size_t w = 0; w < rows / 64; ++w) {
    for (std::size_t line = 0; line < sizeof(T); ++line)
      __builtin_prefetch(reinterpret_cast<const char*>(values + 64 * w) + kBytesAhead + 64 * line);
    plane[w] = pack_word(values + 64 * w);
    if (w % 64 == 0 && !are_bits()) return false;
  }
  std::fill(plane + rows / 64, plane + plane_words(rows), 0);
  if (rows % 64 != 0) {
    T last[64];
    std::ranges::fill(last, static_cast<T>(first));
    std::copy_n(values + rows / 64 * 64, rows % 64, last);
    plane[rows / 64] = pack_word(last);
  }
  return are_bits();
}

}  // namespace

bool pack_bits_kernel(const Numbers& values, std::int32_t first, std::size_t rows, Word* plane) {
  return with_type(values.type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      return reinterpret_cast<std::uintptr_t>(values.first) % sizeof(T) == 0 &&
             pack_typed(static_cast<const std::make_unsigned_t<T>*>(values.first), first, rows, plane);
    }
    return false;
  });
}

std::optional<Level> offset_codes_kernel(const Numbers& values, std::int32_t first, std::uint32_t count,
                                         std::span<Level> codes) {
  return with_type(values.type,
                   [&]<class T>(T) { return offset_typed(Values<T>(values), first, count, codes); });
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

std::optional<Level> offset_codes(const Numbers& values, std::int32_t first, std::uint32_t count,
                                  std::span<Level> codes) {
  return HOPFIT_KERNEL(offset_codes_kernel)(values, first, count, codes);
}

bool pack_two_codes(const Numbers& values, std::int32_t first, std::size_t rows, Word* plane) {
  if ((first != 0 && first != 1) || values.missing == first || values.missing == first + 1) return false;
  return HOPFIT_KERNEL(pack_bits_kernel)(values, first, rows, plane);
}

}  // namespace hopfit
#endif
