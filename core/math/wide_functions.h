#pragma once

namespace physim::math {

// An elementary function of `count` numbers, or pairs of them, with the bits that it has for one. The count is a
// multiple of four.
using WideFunction = void (*)(const double* first, const double* second, double* results, int count);

// By its name in formulas, or null. The processor must have AVX2.
WideFunction find_avx2_function(const char* name);

}  // namespace physim::math
