#pragma once

#include <chrono>

namespace hopfit {

class Stopwatch {
 public:
  /// Seconds since the last lap, or the start.
  double lap() {
    const Clock::time_point previous = last_;
    last_ = Clock::now();
    return std::chrono::duration<double>(last_ - previous).count();
  }
  double total() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now(), last_ = start_;
};

}  // namespace hopfit
