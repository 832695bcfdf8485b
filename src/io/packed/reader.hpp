#pragma once

#include <filesystem>

#include "io/packed/format.hpp"

namespace hopfit {

struct PackedData {
  Dataset data;  ///< its source reads the columns that are asked for, and checks each against its checksum
  std::vector<std::uint64_t> checksums;
  std::string count_column;
  std::string weights_column;
  std::string cluster_column, strata_column;
};

/// Whether this is an ordinary file that starts as a packed file does.
bool is_packed_file(const std::filesystem::path& path);

/// Reads the index only. Damage throws InputError, here or when a damaged column is loaded.
PackedData open_packed(const std::filesystem::path& path);

}  // namespace hopfit
