#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "data/dataset.hpp"
#include "model/term_set.hpp"

namespace hopfit {

/// XXH3 of some bytes. Passing one result as the next `seed` hashes a sequence. It detects accidents only.
std::uint64_t hash_bytes(const void* bytes, std::size_t size, std::uint64_t seed = 0);

/// Sixteen hexadecimal digits.
std::string hex_digits(std::uint64_t hash);

/// Covers the names, levels, values and row weights, so it survives re-saving the file in another dialect.
std::string fingerprint(const Dataset& data);
/// The same without loading the columns, from each one's column_checksum().
std::string fingerprint(const Dataset& data, std::span<const std::uint64_t> checksums);
std::uint64_t column_checksum(const Column& column);
std::string fingerprint(const TermSet& terms);

}  // namespace hopfit
