// Width-agnostic vectors, and all that is particular to an instruction set.
//
// A *.simd.cpp file is compiled once for each FASTSEG_VECTOR_BYTES. Its code stands between
// FASTSEG_SIMD_BEGIN and FASTSEG_SIMD_END, after all includes, in a namespace of its own. Compiler
// flags would also reach the standard library's inline functions, of which the linker keeps one
// copy, and so put AVX code on the baseline path.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "core/dispatch.hpp"
#include "core/grid.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#define FASTSEG_X86_BYTES FASTSEG_VECTOR_BYTES
#else
#define FASTSEG_X86_BYTES 0
#endif
#ifdef __aarch64__
#include <arm_neon.h>
#endif

#if FASTSEG_VECTOR_BYTES == 64
#define FASTSEG_ISA avx512
#define FASTSEG_FEATURES "avx2,fma,bmi,bmi2,popcnt,avx512f,avx512bw,avx512dq,avx512vl"
#elif FASTSEG_VECTOR_BYTES == 32
#define FASTSEG_ISA avx2
#define FASTSEG_FEATURES "avx2,fma,bmi,bmi2,popcnt"
#else
#define FASTSEG_ISA baseline
#endif

#define FASTSEG_JOIN(a, b) a##b
#define FASTSEG_NUMBERED(name, number) FASTSEG_JOIN(name, number)
#define FASTSEG_STRING(...) #__VA_ARGS__
#define FASTSEG_PRAGMA(...) _Pragma(FASTSEG_STRING(__VA_ARGS__))
#if !defined(FASTSEG_FEATURES)
#define FASTSEG_PUSH_TARGET
#define FASTSEG_POP_TARGET
#elif defined(__clang__)
#define FASTSEG_PUSH_TARGET \
  FASTSEG_PRAGMA(           \
      clang attribute push(__attribute__((target(FASTSEG_FEATURES))), apply_to = function))
#define FASTSEG_POP_TARGET FASTSEG_PRAGMA(clang attribute pop)
#else
#define FASTSEG_PUSH_TARGET \
  FASTSEG_PRAGMA(GCC push_options) FASTSEG_PRAGMA(GCC target(FASTSEG_FEATURES))
#define FASTSEG_POP_TARGET FASTSEG_PRAGMA(GCC pop_options)
#endif

#define FASTSEG_SIMD_BEGIN FASTSEG_PUSH_TARGET namespace fastseg::FASTSEG_ISA {
#define FASTSEG_SIMD_END \
  }                      \
  FASTSEG_POP_TARGET

// After FASTSEG_SIMD_END: makes this build's `name` a choice of the Kernel `fastseg::name`.
#define FASTSEG_PROVIDE(name)                                               \
  [[maybe_unused]] static const bool FASTSEG_NUMBERED(provided, __LINE__) = \
      fastseg::name.provide(fastseg::Isa::FASTSEG_ISA, fastseg::FASTSEG_ISA::name)

FASTSEG_SIMD_BEGIN

template <class T>
struct VectorTypes {
  typedef T Aligned __attribute__((vector_size(FASTSEG_VECTOR_BYTES)));
  typedef Aligned Unaligned __attribute__((aligned(alignof(T))));
};
template <class T>
using Vector = typename VectorTypes<T>::Aligned;
using Floats = Vector<float>;
using Doubles = Vector<double>;
using Ints = Vector<std::int32_t>;
using Longs = Vector<std::int64_t>;

template <class T>
inline constexpr Index kLanesOf = FASTSEG_VECTOR_BYTES / sizeof(T);
inline constexpr Index kLanes = kLanesOf<float>;

template <class V>
inline V load_as(const void* from) {
  V v;
  std::memcpy(&v, from, sizeof v);
  return v;
}

template <class T>
inline Vector<T> load(const T* from) {
  return *reinterpret_cast<const typename VectorTypes<T>::Unaligned*>(from);
}

// Typed, unlike memcpy, so that the compiler knows which values a store leaves alone.
template <class T>
inline void store(T* to, Vector<T> v) {
  *reinterpret_cast<typename VectorTypes<T>::Unaligned*>(to) = v;
}

// No more than the first `count` lanes.
template <class T>
inline void store_some(T* to, Vector<T> v, Index count) {
  if (count >= kLanesOf<T>)
    store(to, v);
  else
    std::memcpy(to, &v, count * sizeof(T));
}

// Keeps g++ from loading a value again for each of its uses.
template <class V>
inline V in_register(V v) {
#if FASTSEG_X86_BYTES && !defined(__clang__)
  asm("" : "+v"(v));
#endif
  return v;
}

template <class T>
inline Vector<T> splat(T x) {
  return x - Vector<T>{};
}

// 0, 1, 2, ...
inline Floats lane_numbers() {
  static constexpr float kNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return load(kNumbers);
}

// These give `b` where either is NaN.
template <class V>
inline V min(V a, V b) {
  return a < b ? a : b;
}
template <class V>
inline V max(V a, V b) {
  return a > b ? a : b;
}

#if FASTSEG_X86_BYTES
// g++ 12 often makes a comparison and a choice of these, where one instruction does the same.
#if FASTSEG_X86_BYTES == 64
template <>
inline Floats min(Floats a, Floats b) {
  return _mm512_maskz_min_ps(0xffff, a, b);
}
template <>
inline Floats max(Floats a, Floats b) {
  return _mm512_maskz_max_ps(0xffff, a, b);
}
#elif FASTSEG_X86_BYTES == 32
template <>
inline Floats min(Floats a, Floats b) {
  return _mm256_min_ps(a, b);
}
template <>
inline Floats max(Floats a, Floats b) {
  return _mm256_max_ps(a, b);
}
#endif
#endif

inline Floats abs(Floats v) { return Floats(Ints(v) & 0x7fffffff); }

inline Floats to_floats(Ints v) { return __builtin_convertvector(v, Floats); }

inline Ints truncate(Floats v) { return __builtin_convertvector(v, Ints); }

// Rounds down.
inline Ints floor(Floats v) {
  const Ints toward_zero = truncate(v);
  return toward_zero + (to_floats(toward_zero) > v);
}

// a * b + c, rounded once where the processor can.
inline Floats fma(Floats a, Floats b, Floats c) {
#if FASTSEG_X86_BYTES == 64
  return _mm512_fmadd_ps(a, b, c);
#elif FASTSEG_X86_BYTES == 32
  return _mm256_fmadd_ps(a, b, c);
#elif FASTSEG_X86_BYTES == 16
  return a * b + c;
#elif defined(__aarch64__)
  return vfmaq_f32(c, a, b);
#else
  for (int i = 0; i < kLanes; ++i) c[i] = std::fma(a[i], b[i], c[i]);
  return c;
#endif
}

inline Floats sqrt(Floats v) {
#if FASTSEG_X86_BYTES == 64
  return _mm512_maskz_sqrt_ps(0xffff, v);  // The unmasked forms trip g++ 12's warnings.
#elif FASTSEG_X86_BYTES == 32
  return _mm256_sqrt_ps(v);
#elif FASTSEG_X86_BYTES == 16
  return _mm_sqrt_ps(v);
#elif defined(__aarch64__)
  return vsqrtq_f32(v);
#else
  for (int i = 0; i < kLanes; ++i) v[i] = std::sqrt(v[i]);
  return v;
#endif
}

// Bit i is set where a[i] < b[i], for floats and signed integers of 1, 4 or 8 bytes.
template <class V>
inline auto less_bits(V a, V b) {
  constexpr std::size_t kSize = sizeof a[0];
  using Bits = std::conditional_t<kSize == 1, std::uint64_t, unsigned>;
#if FASTSEG_X86_BYTES == 64
  if constexpr (std::is_same_v<V, Floats>)
    return Bits{_mm512_cmp_ps_mask(a, b, _CMP_LT_OQ)};
  else if constexpr (std::is_same_v<V, Doubles>)
    return Bits{_mm512_cmp_pd_mask(a, b, _CMP_LT_OQ)};
  else if constexpr (kSize == 1)
    return Bits{_mm512_cmplt_epi8_mask(__m512i(a), __m512i(b))};
  else if constexpr (kSize == 4)
    return Bits{_mm512_cmplt_epi32_mask(__m512i(a), __m512i(b))};
  else
    return Bits{_mm512_cmplt_epi64_mask(__m512i(a), __m512i(b))};
#elif FASTSEG_X86_BYTES == 32
  if constexpr (kSize == 1)
    return Bits{unsigned(_mm256_movemask_epi8(__m256i(a < b)))};
  else if constexpr (kSize == 4)
    return Bits(_mm256_movemask_ps(Floats(a < b)));
  else
    return Bits(_mm256_movemask_pd(Doubles(a < b)));
#elif FASTSEG_X86_BYTES == 16
  if constexpr (kSize == 1)
    return Bits(_mm_movemask_epi8(__m128i(a < b)));
  else if constexpr (kSize == 4)
    return Bits(_mm_movemask_ps(Floats(a < b)));
  else
    return Bits(_mm_movemask_pd(Doubles(a < b)));
#elif defined(__aarch64__)
  if constexpr (kSize == 1) {
    const uint8x16_t bits = uint8x16_t(a < b) & uint8x16_t(vdupq_n_u64(0x8040201008040201));
    return Bits{vaddv_u8(vget_low_u8(bits))} | Bits{vaddv_u8(vget_high_u8(bits))} << 8;
  } else if constexpr (kSize == 4) {
    return Bits{vaddvq_u32(uint32x4_t(a < b) & uint32x4_t{1, 2, 4, 8})};
  } else {
    return Bits(vaddvq_u64(uint64x2_t(a < b) & uint64x2_t{1, 2}));
  }
#else
  const auto less = a < b;
  Bits bits = 0;
  for (std::size_t i = 0; i < sizeof(V) / kSize; ++i) bits |= Bits(less[i]) & Bits{1} << i;
  return bits;
#endif
}

// For signed integers.
template <class V>
inline auto nonzero_bits(V v) {
  return less_bits(v, V{}) | less_bits(V{}, v);
}

// kLanes bytes as floats.
inline Floats widen(const std::uint8_t* from) {
#if FASTSEG_X86_BYTES == 64
  const auto wide = Ints(_mm512_maskz_cvtepu8_epi32(0xffff, load_as<__m128i>(from)));
#elif FASTSEG_X86_BYTES == 32
  const auto wide = Ints(_mm256_cvtepu8_epi32(_mm_loadu_si64(from)));
#elif FASTSEG_X86_BYTES == 16
  const __m128i bytes = _mm_cvtsi32_si128(load_as<int>(from)), zero{};
  const auto wide = Ints(_mm_unpacklo_epi16(_mm_unpacklo_epi8(bytes, zero), zero));
#elif defined(__aarch64__)
  const auto bytes = uint8x8_t(vdup_n_u32(load_as<std::uint32_t>(from)));
  const auto wide = Ints(vmovl_u16(vget_low_u16(vmovl_u8(bytes))));
#else
  const Ints wide{from[0], from[1], from[2], from[3]};
#endif
  return to_floats(wide);
}

// table[indices[i]] in each lane, for signed integers of 4 or 8 bytes.
template <class T>
inline Vector<T> gather(const T* table, Vector<T> indices) {
#if FASTSEG_X86_BYTES == 64
  if constexpr (sizeof(T) == 4)
    return Ints(_mm512_mask_i32gather_epi32(__m512i{}, 0xffff, __m512i(indices), table, 4));
#endif
  return [&]<Index... Lane>(std::integer_sequence<Index, Lane...>) {
    return Vector<T>{table[indices[Lane]]...};
  }(std::make_integer_sequence<Index, kLanesOf<T>>());
}

// Writes 64 bytes: 1 for each set bit, lowest first, and 0 for the others.
inline void store_bits_as_bytes(std::uint8_t* to, std::uint64_t bits) {
#if FASTSEG_X86_BYTES == 64
  _mm512_storeu_si512(to, _mm512_maskz_set1_epi8(bits, 1));
#else
  for (int i = 0; i < 64; i += 8) {
    const std::uint64_t own_bit = ((bits >> i) & 0xff) * 0x0101010101010101 & 0x8040201008040201;
    const std::uint64_t bytes = (own_bit + 0x7f7f7f7f7f7f7f7f) >> 7 & 0x0101010101010101;
    std::memcpy(to + i, &bytes, 8);
  }
#endif
}

// The lanes of `a` followed by those of `b`, from lane `First` on, every `Step`th.
template <Index First, Index Step = 1, class V>
inline V slice(V a, V b) {
  return [&]<Index... Lane>(std::integer_sequence<Index, Lane...>) {
    return __builtin_shufflevector(a, b, (First + Step * Lane) % (2 * sizeof...(Lane))...);
  }(std::make_integer_sequence<Index, sizeof a / sizeof a[0]>());
}

// Lane i of the result is lane i + Shift of `v`, or of `beyond`, the vector next to it on that
// side.
template <Index Shift, class V>
inline V look(V v, V beyond) {
#if FASTSEG_X86_BYTES == 64
  // g++ would take a general permutation, which needs a register of indices and a copy.
  if constexpr (sizeof v[0] == 4 && Shift % 16 != 0) {
    const auto low = __m512i(Shift > 0 ? v : beyond), high = __m512i(Shift > 0 ? beyond : v);
    return V(_mm512_maskz_alignr_epi32(0xffff, high, low, Shift & 15));
  }
#endif
  if constexpr (Shift >= 0)
    return slice<Shift>(v, beyond);
  else
    return slice<Index{sizeof v / sizeof v[0]} + Shift>(beyond, v);
}

// Lane i of the result is the sum of the i-th of the `Count` vectors, or of kLanes, at `from`.
template <Index Count = kLanes>
inline Floats sum_each(const float* from) {
  if constexpr (Count == 1) {
    return load(from);
  } else {
    const Floats a = sum_each<Count / 2>(from), b = sum_each<Count / 2>(from + Count / 2 * kLanes);
    return slice<0, 2>(a, b) + slice<1, 2>(a, b);
  }
}

// Combines all lanes, in pairs.
template <Index Width = kLanes, class V>
inline auto reduce(V v, auto combine) {
  if constexpr (Width == 1)
    return v[0];
  else
    return reduce<Width / 2>(combine(v, slice<Width / 2>(v, v)), combine);
}
inline float sum_of(Floats v) {
  return reduce(v, [](Floats a, Floats b) { return a + b; });
}
inline float least_of(Floats v) { return reduce(v, min<Floats>); }
inline float greatest_of(Floats v) { return reduce(v, max<Floats>); }

struct EitherSide {
  Floats left, right;
};

// The vectors at from - shift and from + shift. `from` is aligned, and has a vector on either side.
template <class Shift>
inline EitherSide load_either_side(const float* from, Shift shift) {
  // Every unaligned 64-byte load straddles two cache lines, and costs more than a shuffle.
  if constexpr (FASTSEG_X86_BYTES == 64 && !std::is_integral_v<Shift>) {
    return {look<-Shift::value>(load(from), load(from - kLanes)),
            look<Shift::value>(load(from), load(from + kLanes))};
  } else {
    return {load(from - shift), load(from + shift)};
  }
}

// from[First], from[First + N], ... out of N vectors' worth of floats, for N of 3 or 4.
template <Index N, Index First>
inline Floats every_nth(const float* from) {
  const Floats early = slice<First, N>(load(from), load(from + kLanes));
  const Floats late = slice<First, N>(load(from + 2 * kLanes), load(from + (N - 1) * kLanes));
  return [&]<Index... Lane>(std::integer_sequence<Index, Lane...>) {
    return __builtin_shufflevector(early, late,
                                   (First + N * Lane < 2 * kLanes ? Lane : kLanes + Lane)...);
  }(std::make_integer_sequence<Index, kLanes>());
}

// Calls visit(0) ... visit(N - 1) with compile-time constants.
template <Index N, class Visit>
[[gnu::always_inline]] inline void for_each_constant(Visit&& visit) {
  if constexpr (N > 0) {
    for_each_constant<N - 1>(visit);
    visit(std::integral_constant<Index, N - 1>{});
  }
}

// Calls visit(First) ... visit(First + count - 1), with compile-time constants if `count` is one.
template <Index First = 0, class Count, class Visit>
[[gnu::always_inline]] inline void for_each_index(Count count, Visit&& visit) {
  if constexpr (std::is_integral_v<Count>) {
    for (Index i = First; i < First + count; ++i) visit(i);
  } else {
    for_each_constant<Count::value>(
        [&](auto i) { visit(std::integral_constant<Index, First + i>{}); });
  }
}

FASTSEG_SIMD_END
