#pragma once

#include <string>
#include <vector>

namespace hopfit {

/// A categorical variable. Its first level is the baseline. With fewer than two levels it has no parameter.
struct Variable {
  std::string name;
  std::vector<std::string> levels;

  bool operator==(const Variable&) const = default;
};

}  // namespace hopfit
