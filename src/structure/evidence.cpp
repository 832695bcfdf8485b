#include "structure/evidence.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

namespace hopfit {
namespace {

using Policy =
    boost::math::policies::policy<boost::math::policies::promote_double<false>,
                                  boost::math::policies::overflow_error<boost::math::policies::ignore_error>>;

constexpr double kLeastTail = 1e-290;

// log Q(a, x) far in the tail, where Q underflows, by Legendre's continued fraction.
double log_far_tail(double a, double x) {
  constexpr int kDepth = 20;
  double fraction = x - a + 2 * kDepth + 1;
  for (int k = kDepth; k > 0; --k) fraction = x - a + 2 * k - 1 + k * (a - k) / fraction;
  return a * std::log(x) - x - boost::math::lgamma(a) - std::log(fraction);
}

double upper_tail(double a, double x) {
  // Beyond this Boost's series are long, and Wilson and Hilferty's cube root is as good as exact.
  constexpr double kLargestShape = 1e8;
  if (a <= kLargestShape) return boost::math::gamma_q(a, x, Policy());
  return std::erfc((std::cbrt(x / a) - 1 + 1 / (9 * a)) * std::sqrt(4.5 * a)) / 2;
}

}  // namespace

double evidence_of(double chi_square, double df) {
  if (!(chi_square > 0) || !(df >= 1) || std::isinf(df)) return 0;
  if (std::isinf(chi_square)) return chi_square;
  const double a = std::floor(df) / 2;
  const double tail = upper_tail(a, chi_square / 2);
  return std::max(0.0, tail > kLeastTail ? -std::log(tail) : -log_far_tail(a, chi_square / 2));
}

// Where the tail underflows, I_x(a, b) is nearly x^a (1 - x)^(b - 1) / (a B(a, b)).
double evidence_of(double chi_square, double df, double scale_df) {
  const double if_known = evidence_of(chi_square, df);
  if (std::isinf(scale_df) || if_known == 0 || std::isinf(if_known)) return if_known;
  const double a = scale_df / 2;
  const double b = std::floor(df) / 2;
  const double x = scale_df / (scale_df + chi_square);
  const double tail = boost::math::ibeta(a, b, x, Policy());
  if (tail > kLeastTail) return std::max(0.0, -std::log(tail));
  const double log_beta = boost::math::lgamma(a) + boost::math::lgamma(b) - boost::math::lgamma(a + b);
  return std::log(a) + log_beta - a * std::log(x) - (b - 1) * std::log1p(-x);
}

double TermTest::evidence(double scale_df) const {
  const double whole = evidence_of(chi_square, df, scale_df);
  if (trend < 0 || df <= 1) return whole;
  return std::max(0.0, std::max(whole, evidence_of(trend, 1, scale_df)) - std::numbers::ln2);
}

double cell_deviance(double observed, double expected) {
  return 2 * ((observed > 0 ? observed * std::log(observed / expected) : 0) - (observed - expected));
}

}  // namespace hopfit
