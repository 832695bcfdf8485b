#pragma once

#include <fmt/core.h>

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

}  // namespace hopfit::cli
