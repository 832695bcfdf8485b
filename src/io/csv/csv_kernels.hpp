#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "data/columns.hpp"

namespace hopfit {

/// Where a line's delimiters are, whether or not they are within quotes.
struct LineIndex {
  std::size_t cells = 0;  ///< 0 if the line has too many, or does not end within the text
  std::size_t quotes = 0;
};

/// Writes the offset of each cell's end in the first line of `text`, which must be followed by 64 readable
/// bytes. `ends` has room for 64 offsets more than `most_cells`.
LineIndex index_line(std::string_view text, char delimiter, std::size_t most_cells, std::uint32_t* ends);

/// Reads `count` cells of one visible ASCII character, not a quote, with `delimiter` between them. Writes
/// their label numbers and returns the bitwise or of those; nothing if the text has any other form.
std::optional<std::uint8_t> decode_short_cells(const char* text, std::size_t count, char delimiter,
                                               std::uint8_t* labels);

/// Sets bit r of words[c] to the given bit of bytes[r * stride + c], for 64 rows.
/// The stride is a multiple of 64 and at least `columns`.
void gather_bit_plane(const std::uint8_t* bytes, std::size_t stride, std::size_t columns, int bit,
                      Word* words);

}  // namespace hopfit
