#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace hopfit {

/// One option as a run used it, for the record in run.json. std::monostate stands for "not given".
struct Setting {
  using Value = std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string,
                             std::vector<std::string>>;
  std::string name;
  Value value;
};

using Settings = std::vector<Setting>;

}  // namespace hopfit
