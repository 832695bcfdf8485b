#pragma once

#include <cstdint>
#include <span>

// Counter-based random numbers: each is a function of a seed and a position, so no result depends on which
// thread drew it, or when.
namespace hopfit {

/// The stream whose number 0 is number `index` of the stream `seed`.
constexpr std::uint64_t stream_from(std::uint64_t seed, std::uint64_t index) {
  return seed + index * 0x9E3779B97F4A7C15;
}

/// Number `index` of the stream `seed` (SplitMix64, by Steele, Lea and Flood). It can seed another stream.
constexpr std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t x = stream_from(seed, index + 1);
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

/// Uniform on [0, 1).
constexpr double random_uniform(std::uint64_t seed, std::uint64_t index) {
  return static_cast<double>(static_cast<std::int64_t>(random_bits(seed, index) >> 11)) * 0x1p-53;
}

/// The first weight at which their running sum passes `target`, and never one that is zero.
constexpr std::size_t weighted_choice(std::span<const double> weights, double target) {
  std::size_t chosen = 0;
  double sum = 0;
  for (const double weight : weights) chosen += (sum += weight) <= target ? 1 : 0;
  while (chosen > 0 && (chosen == weights.size() || weights[chosen] == 0)) --chosen;  // by rounding
  return chosen;
}

}  // namespace hopfit
