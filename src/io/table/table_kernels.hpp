#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "data/columns.hpp"

namespace hopfit {

/// Reads `count` cells of one visible ASCII character, not a quote, with `delimiter` between them. Writes
/// their label numbers and returns the bitwise or of those; nothing if the text has any other form.
std::optional<std::uint8_t> decode_short_cells(const char* text, std::size_t count, char delimiter,
                                               std::uint8_t* labels);

/// Sets bit r of words[c] to the given bit of bytes[r * stride + c], for 64 rows.
/// The stride is a multiple of 64 and at least `columns`.
void gather_bit_plane(const std::uint8_t* bytes, std::size_t stride, std::size_t columns, int bit,
                      Word* words);

}  // namespace hopfit
