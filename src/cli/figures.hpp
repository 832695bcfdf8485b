#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

// Numbers for people to read. NaN is shown as a dash.
namespace hopfit::cli {

inline std::string digits(double value, int count) {
  return std::isnan(value) ? "-" : fmt::format("{:.{}g}", value, count);
}

inline std::string decimals(double value, int count) {
  return std::abs(value) < 1e12 ? fmt::format("{:.{}f}", value, count) : digits(value, 3);
}

/// "0.014 s", "42 s", "3.1 min" or "2.5 h".
inline std::string duration(double seconds) {
  if (seconds < 99) return digits(std::max(seconds, 0.001), 2) + " s";
  return seconds < 6000 ? decimals(seconds / 60, 1) + " min" : decimals(seconds / 3600, 1) + " h";
}

}  // namespace hopfit::cli
