#pragma once

#include <cstddef>

// The stated limits. Input past one of them is refused before anything large is allocated.
namespace hopfit {

inline constexpr std::size_t kMaxLevels = 1000;
inline constexpr std::size_t kMaxTermSize = 20;
inline constexpr std::size_t kMaxParameters = 200'000'000;

}  // namespace hopfit
