#pragma once

namespace hopfit {

/// Caps the vector kernels at the instruction set that the environment variable HOPFIT_SIMD names: avx512,
/// avx2 or none. Without it each process uses the widest that it has. Throws InputError for another name.
void cap_vector_width_from_environment();

}  // namespace hopfit
