#include "core/dispatch.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace fastseg {

// These are the features that core/simd.hpp enables. `__builtin_cpu_supports` would not link on
// Windows.
Isa best_isa() {
#ifdef __x86_64__
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  unsigned basic = 0, extended = 0, saved = 0, other = 0;
  __get_cpuid(1, &other, &other, &basic, &other);
  __get_cpuid_count(7, 0, &other, &extended, &other, &other);
  if (!has(basic, bit_OSXSAVE | bit_AVX | bit_FMA | bit_POPCNT)) return Isa::baseline;
  // The registers that the operating system saves.
  constexpr unsigned kYmm = 0x06, kZmm = 0xe6;
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(other) : "c"(0));
  if (!has(saved, kYmm) || !has(extended, bit_AVX2 | bit_BMI | bit_BMI2)) return Isa::baseline;
  const unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL;
  return has(saved, kZmm) && has(extended, avx512) ? Isa::avx512 : Isa::avx2;
#else
  return Isa::baseline;
#endif
}

}  // namespace fastseg
