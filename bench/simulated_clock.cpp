// Linked into the program for SimGrid, in place of the standard library's clock. That one runs for all ranks
// in turn, so by it a run on 64 would save its state 64 times as often as on a cluster.

#include <chrono>
#include <ctime>

extern "C" int smpi_clock_gettime(clockid_t clock, timespec* time);

std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
  timespec time{};
  smpi_clock_gettime(CLOCK_MONOTONIC, &time);
  return time_point(seconds(time.tv_sec) + nanoseconds(time.tv_nsec));
}
