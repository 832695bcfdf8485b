#include "structure/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace hopfit {
namespace {

// exp(x) erfc(sqrt(x)), by its asymptotic series where the factors would overflow.
double scaled_erfc_of_root(double x) {
  if (x < 500) return std::exp(x) * std::erfc(std::sqrt(x));
  return (1 - 0.5 / x + 0.75 / (x * x)) / std::sqrt(std::numbers::pi * x);
}

}  // namespace

// With x half the statistic, Q(a + 1, x) = Q(a, x) + exp(-x) x^a / Gamma(a + 1), from a = 0 or 1/2 upwards.
double evidence_of(double chi_square, double df) {
  constexpr double kRescaleAbove = 1e100;
  if (!(chi_square > 0) || df < 1) return 0;
  const double x = chi_square / 2;
  const auto whole = static_cast<long>(df);
  const bool odd = whole % 2 == 1;
  double sum = odd ? scaled_erfc_of_root(x) : 0;
  double term = odd ? 2 * std::sqrt(x / std::numbers::pi) : 1;
  double log_scale = -x;
  for (long twice_a = whole % 2; twice_a < whole; twice_a += 2) {
    sum += term;
    term *= chi_square / static_cast<double>(twice_a + 2);
    if (term < kRescaleAbove) continue;
    log_scale += std::log(term);
    sum /= term;
    term = 1;
  }
  return std::max(0.0, -log_scale - std::log(sum));
}

double TermTest::evidence() const {
  const double whole = evidence_of(chi_square, df);
  if (trend < 0 || df <= 1) return whole;
  return std::max(0.0, std::max(whole, evidence_of(trend, 1)) - std::numbers::ln2);
}

double cell_deviance(double observed, double expected) {
  return 2 * ((observed > 0 ? observed * std::log(observed / expected) : 0) - (observed - expected));
}

}  // namespace hopfit
