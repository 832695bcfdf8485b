#pragma once

#include <cstdint>

// Other processors get the one version that the compiler's own target allows. Left to choose at run time on
// Arm, Highway 1.0 marks the kernels as needing the AES instructions, and g++ then fails to inline into their
// lambdas.
#ifndef __x86_64__
#define HWY_COMPILE_ONLY_STATIC
#define TOOLCHAIN_MISS_SYS_AUXV_H
#endif

// Chooses among the versions of a kernel that Highway compiles. Highway's own choice would need its shared
// library, which in version 1.0 spends 3 ms on a timer whenever a program starts.
namespace hopfit {

/// kAvx512Popcount adds the vector population count. A kernel file that wants it defines HWY_WANT_AVX3_DL.
enum class VectorWidth : std::uint8_t { kPlain, kAvx2, kAvx512, kAvx512Popcount };

VectorWidth widest_supported_vectors();
/// The widest that the kernels may use.
VectorWidth& vector_width();

/// Caps that at the instruction set that the environment variable HOPFIT_SIMD names: avx512, avx2 or none.
/// Throws InputError for another name.
void cap_vector_width_from_environment();

/// Any but the plain one may be null.
template <class Kernel>
Kernel* widest_kernel(Kernel* plain, decltype(plain) avx2, decltype(plain) avx512, decltype(plain) popcount) {
  const VectorWidth width = vector_width();
  if (popcount != nullptr && width >= VectorWidth::kAvx512Popcount) return popcount;
  if (avx512 != nullptr && width >= VectorWidth::kAvx512) return avx512;
  return avx2 != nullptr && width >= VectorWidth::kAvx2 ? avx2 : plain;
}

}  // namespace hopfit

#define HOPFIT_KERNEL(name)                                                               \
  widest_kernel(&HWY_STATIC_DISPATCH(name), HWY_CHOOSE_AVX2(name), HWY_CHOOSE_AVX3(name), \
                HWY_CHOOSE_AVX3_DL(name))
