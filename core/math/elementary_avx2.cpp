#include <immintrin.h>
#include <sleef.h>

#include "core/math/wide_functions.h"

namespace physim::math {
namespace {

template <auto function>
void of_one(const double* x, const double* /*unused*/, double* results, int count) {
  for (int i = 0; i < count; i += 4) _mm256_storeu_pd(results + i, function(_mm256_loadu_pd(x + i)));
}

template <auto function>
void of_two(const double* x, const double* y, double* results, int count) {
  for (int i = 0; i < count; i += 4)
    _mm256_storeu_pd(results + i, function(_mm256_loadu_pd(x + i), _mm256_loadu_pd(y + i)));
}

// As in a formula, a square is one product.
__m256d power(__m256d base, __m256d exponent) {
  return exponent == 2.0 ? base * base : Sleef_cinz_powd4_u10avx(base, exponent);
}

struct NamedFunction {
  const char* name;
  WideFunction function;
};

constexpr NamedFunction wide_functions[] = {{"sin", of_one<Sleef_cinz_sind4_u10avx>},
                                            {"cos", of_one<Sleef_cinz_cosd4_u10avx>},
                                            {"tan", of_one<Sleef_cinz_tand4_u10avx>},
                                            {"atan", of_one<Sleef_cinz_atand4_u10avx>},
                                            {"tanh", of_one<Sleef_cinz_tanhd4_u10avx>},
                                            {"exp", of_one<Sleef_cinz_expd4_u10avx>},
                                            {"log", of_one<Sleef_cinz_logd4_u10avx>},
                                            {"atan2", of_two<Sleef_cinz_atan2d4_u10avx>},
                                            {"pow", of_two<power>}};

}  // namespace

WideFunction find_avx2_function(const char* name) {
  for (const NamedFunction& entry : wide_functions) {
    if (__builtin_strcmp(entry.name, name) == 0) return entry.function;
  }
  return nullptr;
}

}  // namespace physim::math
