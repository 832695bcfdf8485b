#include "data/vector_width.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "hopfit/error.hpp"

namespace hopfit {

VectorWidth widest_supported_vectors() {
#ifdef __x86_64__
  __builtin_cpu_init();
#define HOPFIT_HAS(feature) (__builtin_cpu_supports(feature) != 0)
  if (!(HOPFIT_HAS("avx2") && HOPFIT_HAS("fma") && HOPFIT_HAS("bmi") && HOPFIT_HAS("bmi2")))
    return VectorWidth::kPlain;
  if (!(HOPFIT_HAS("avx512vl") && HOPFIT_HAS("avx512dq") && HOPFIT_HAS("avx512bw")))
    return VectorWidth::kAvx2;
  const bool counts = HOPFIT_HAS("avx512vpopcntdq") && HOPFIT_HAS("avx512bitalg") &&
                      HOPFIT_HAS("avx512vbmi") && HOPFIT_HAS("avx512vbmi2") && HOPFIT_HAS("gfni");
  return counts ? VectorWidth::kAvx512Popcount : VectorWidth::kAvx512;
#else
  return VectorWidth::kPlain;
#endif
}

VectorWidth& vector_width() {
  static VectorWidth width = widest_supported_vectors();
  return width;
}

void cap_vector_width_from_environment() {
  const char* value = std::getenv("HOPFIT_SIMD");
  const std::string_view name = value == nullptr ? "" : value;
  if (name.empty() || name == "avx512") return;
  if (name != "avx2" && name != "none") {
    throw InputError(fmt::format("HOPFIT_SIMD is '{}'; set it to avx512, avx2 or none", name));
  }
  vector_width() = std::min(vector_width(), name == "avx2" ? VectorWidth::kAvx2 : VectorWidth::kPlain);
}

}  // namespace hopfit
