#include "data/vector_width.hpp"

#include <fmt/core.h>
#include <hwy/targets.h>

#include <cstdlib>
#include <string_view>

#include "hopfit/error.hpp"

namespace hopfit {

void cap_vector_width_from_environment() {
  const char* value = std::getenv("HOPFIT_SIMD");
  const std::string_view name = value == nullptr ? "" : value;
  if (name.empty() || name == "avx512") return;
  if (name != "avx2" && name != "none") {
    throw InputError(fmt::format("HOPFIT_SIMD is '{}'; set it to avx512, avx2 or none", name));
  }
  // Highway gives better targets lower bits.
  hwy::DisableTargets((name == "avx2" ? HWY_AVX2 : HWY_EMU128) - 1);
}

}  // namespace hopfit
