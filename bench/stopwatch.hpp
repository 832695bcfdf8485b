#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <string_view>

/// Seconds on the clock that the harness names.
inline double now() {
  const char* clock = std::getenv("BENCH_CLOCK");
  if (clock != nullptr && std::string_view(clock) == "cpu") return 1.0 * std::clock() / CLOCKS_PER_SEC;
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// The least time of three runs, or of those that begin within a second.
template <class Work>
double timed(const Work& work) {
  const double first = now();
  double least = HUGE_VAL;
  for (int run = 0; run < 3 && now() < first + 1; ++run) {
    const double start = now();
    work();
    least = std::min(least, now() - start);
  }
  return least;
}
