#include "core/dispatch.hpp"

namespace fastseg {

Isa best_isa() {
#ifdef __x86_64__
  // These are the features that core/simd.hpp enables.
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2"))
    return Isa::baseline;
  if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
      !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl"))
    return Isa::avx2;
  return Isa::avx512;
#else
  return Isa::baseline;
#endif
}

}  // namespace fastseg
