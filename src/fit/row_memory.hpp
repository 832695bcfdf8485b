#pragma once

#include <cstdint>

#include "machine/memory.hpp"
#include "text/wording.hpp"

namespace hopfit {

/// For rows that are to be drawn. Refuses none, and more than the machine's memory holds.
inline void require_room_for_rows(std::uint64_t rows, double bytes_each) {
  if (rows == 0) reject("--rows is 0; ask for at least one row");
  const double bytes = bytes_each * static_cast<double>(rows);
  if (bytes < memory_available()) return;
  reject("{} rows need at least {}, and {} is available; ask for fewer", rows, format_bytes(bytes),
         format_bytes(memory_available()));
}

}  // namespace hopfit
