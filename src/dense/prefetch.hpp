#pragma once

#include <cstddef>

namespace hopfit {

/// Asks for memory in order, ahead of a loop that will stride through it and so defeat the processor's own
/// guess.
template <class Real>
void prefetch(const Real* first, std::size_t count) {
  constexpr std::size_t kLineBytes = 64;
  for (std::size_t i = 0; i < count; i += kLineBytes / sizeof(Real)) __builtin_prefetch(first + i, 0, 2);
}

}  // namespace hopfit
