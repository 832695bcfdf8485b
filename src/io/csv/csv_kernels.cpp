#include "io/csv/csv_kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <numeric>

#include "data/vector_width.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/csv/csv_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hopfit::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using ByteTag = hn::CappedTag<std::uint8_t, 64>;
using ByteVector = hn::Vec<ByteTag>;

template <class Tag>
std::uint8_t or_of_lanes(Tag d, hn::Vec<Tag> bits) {
  std::array<std::uint8_t, hn::MaxLanes(Tag())> lanes{};
  hn::StoreU(bits, d, lanes.data());
  return std::accumulate(lanes.begin(), lanes.end(), std::uint8_t{0}, std::bit_or<std::uint8_t>());
}

HWY_INLINE Word positions_of(ByteVector bytes, char wanted) {
  const ByteTag d;
  Word bits = 0;
  hn::StoreMaskBits(d, hn::Eq(bytes, hn::Set(d, wanted)), reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

LineIndex find_cell_ends(std::string_view text, char delimiter, std::size_t most_cells, std::uint32_t* ends) {
  const ByteTag d;
  LineIndex index;
  for (std::size_t at = 0; at < text.size() && index.cells < most_cells; at += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(text.data() + at));
    const Word breaks = positions_of(bytes, '\n') | positions_of(bytes, '\r');
    const Word in_line = breaks ^ (breaks - 1);
    index.quotes += std::popcount(positions_of(bytes, '"') & in_line);
    Word marks = (positions_of(bytes, delimiter) | breaks) & in_line;
    std::uint32_t* out = ends + index.cells;
    index.cells += std::popcount(marks);
    // Eight at a time, past the last if need be, which the processor predicts better than an exact count.
    do {
      for (int i = 0; i < 8; ++i, marks &= marks - 1)
        *out++ = static_cast<std::uint32_t>(at + std::countr_zero(marks));
    } while (marks != 0);
    if (breaks != 0) return index;
  }
  return {};
}

// Takes whole vectors of cells, each followed by the delimiter. The last vector overlaps the one before.
template <class Tag>
bool decode_vectors(const std::uint8_t* text, std::size_t count, std::uint8_t delimiter, std::uint8_t* labels,
                    std::uint8_t& used) {
  const Tag d;
  auto bits = hn::Zero(d);
  auto faults = hn::Zero(d);
  for (std::size_t next = 0; next < count; next += hn::Lanes(d)) {
    const std::size_t i = std::min(next, count - hn::Lanes(d));
    hn::Vec<Tag> cells;
    hn::Vec<Tag> marks;
    hn::LoadInterleaved2(d, text + 2 * i, cells, marks);
    const auto invisible = hn::SaturatedSub(hn::Sub(cells, hn::Set(d, '!')), hn::Set(d, '~' - '!'));
    const auto reserved = hn::Or(hn::Eq(cells, hn::Set(d, '"')), hn::Eq(cells, hn::Set(d, delimiter)));
    faults = hn::Or(hn::Or(faults, invisible),
                    hn::Or(hn::VecFromMask(d, reserved), hn::Xor(marks, hn::Set(d, delimiter))));
    const auto ids = hn::Xor(cells, hn::Set(d, '0'));
    bits = hn::Or(bits, ids);
    hn::StoreU(ids, d, labels + i);
  }
  used = or_of_lanes(d, bits);
  return hn::AllTrue(d, hn::Eq(faults, hn::Zero(d)));
}

int decode_cells(const char* text, std::size_t count, char delimiter, std::uint8_t* labels) {
  std::uint8_t used = 0;
  using NarrowTag = hn::CappedTag<std::uint8_t, 16>;
  const std::size_t done = count > hn::Lanes(NarrowTag()) ? count - 1 : 0;
  auto* decode = decode_vectors<NarrowTag>;
  if (count > hn::Lanes(ByteTag())) decode = decode_vectors<ByteTag>;
  if (done > 0 && !decode(reinterpret_cast<const std::uint8_t*>(text), done, delimiter, labels, used))
    return -1;
  for (std::size_t i = done; i < count; ++i) {
    const char cell = text[2 * i];
    if (cell < '!' || cell > '~' || cell == '"' || cell == delimiter) return -1;
    if (i + 1 < count && text[2 * i + 1] != delimiter) return -1;
    used |= labels[i] = cell ^ '0';
  }
  return used;
}

// One bit from each of eight rows, the first row lowest.
HWY_INLINE ByteVector eight_rows(const std::uint8_t* bytes, std::size_t stride, ByteVector bit) {
  const ByteTag d;
  auto gathered = hn::Zero(d);
  for (std::size_t row = 0; row < 8; ++row) {
    const auto is_set = hn::TestBit(hn::LoadU(d, bytes + row * stride), bit);
    gathered = hn::Or(gathered, hn::IfThenElseZero(is_set, hn::Set(d, static_cast<std::uint8_t>(1 << row))));
  }
  return gathered;
}

void gather_plane(const std::uint8_t* bytes, std::size_t stride, std::size_t columns, int bit, Word* words) {
  const ByteTag d;
  const auto wanted = hn::Set(d, static_cast<std::uint8_t>(1 << bit));
  std::array<std::array<std::uint32_t, 64>, 2> halves{};
  for (std::size_t c = 0; c < columns; c += hn::Lanes(d)) {
    for (std::size_t half = 0; half < 2; ++half) {
      const std::uint8_t* top = bytes + 32 * half * stride + c;
      hn::StoreInterleaved4(eight_rows(top, stride, wanted), eight_rows(top + 8 * stride, stride, wanted),
                            eight_rows(top + 16 * stride, stride, wanted),
                            eight_rows(top + 24 * stride, stride, wanted), d,
                            reinterpret_cast<std::uint8_t*>(halves[half].data()));
    }
    const std::size_t count = std::min(hn::Lanes(d), columns - c);
    for (std::size_t i = 0; i < count; ++i) words[c + i] = halves[0][i] | Word{halves[1][i]} << 32;
  }
}

}  // namespace hopfit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hopfit {

LineIndex index_line(std::string_view text, char delimiter, std::size_t most_cells, std::uint32_t* ends) {
  return HOPFIT_KERNEL(find_cell_ends)(text, delimiter, most_cells, ends);
}

std::optional<std::uint8_t> decode_short_cells(const char* text, std::size_t count, char delimiter,
                                               std::uint8_t* labels) {
  const int used = HOPFIT_KERNEL(decode_cells)(text, count, delimiter, labels);
  return used < 0 ? std::nullopt : std::optional(static_cast<std::uint8_t>(used));
}

void gather_bit_plane(const std::uint8_t* bytes, std::size_t stride, std::size_t columns, int bit,
                      Word* words) {
  HOPFIT_KERNEL(gather_plane)(bytes, stride, columns, bit, words);
}

}  // namespace hopfit
#endif
