// Prints, as JSON, the bytes that one core reads from memory in a second, and its multiply-adds of doubles.
#include <fmt/core.h>

#include <array>
#include <vector>

#include "stopwatch.hpp"

namespace {

#if defined(__AVX512F__)
constexpr std::size_t kVectorBytes = 64;
#elif defined(__AVX__)
constexpr std::size_t kVectorBytes = 32;
#else
constexpr std::size_t kVectorBytes = 16;
#endif
using Vector [[gnu::vector_size(kVectorBytes)]] = double;
constexpr std::size_t kLanes = kVectorBytes / sizeof(double);

volatile double opaque = 0.5;  // keeps the compiler from working the loops out

// Steps enough independent sums to keep every arithmetic unit busy, and returns the steps a second.
template <class Step>
double rate(std::size_t steps, const Step& step) {
  constexpr std::size_t kSums = 12;
  return static_cast<double>(steps) / timed([&] {
           std::array<Vector, kSums> sums{};
           for (Vector& sum : sums) sum += opaque;
           for (std::size_t i = 0; i + kSums <= steps; i += kSums) {
             for (std::size_t k = 0; k < kSums; ++k) sums[k] = step(sums[k], i + k);
           }
           for (const Vector& sum : sums) {
             for (std::size_t lane = 0; lane < kLanes; ++lane) opaque = sum[lane];
           }
         });
}

}  // namespace

int main() {
  const double half = opaque;
  const std::vector<Vector> memory((512 << 20) / kVectorBytes, Vector{} + half);
  const double reads = rate(memory.size(), [&](Vector sum, std::size_t i) { return sum + memory[i]; });
  const double products = rate(1'000'000'000, [=](Vector sum, std::size_t) { return sum * half + half; });
  fmt::print("{{\"bandwidth\": {}, \"peak\": {}}}\n", reads * kVectorBytes, products * kLanes);
}
