#pragma once

// A kernel file includes this before Highway to get one more target, which has the vector population count.
#define HWY_WANT_AVX3_DL

// Highway's inline GetIndex() depends on the file's targets. Without optimisation the linker would keep one
// copy for all files, and send the others to a kernel that they lack.
#define GetIndex GetIndexWithPopcount
