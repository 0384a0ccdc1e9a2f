// Exponentials and logarithms of vectors, to a relative error of about 1e-6, and random numbers.
#pragma once

#include <initializer_list>

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN

// Coefficients go from the highest power down.
inline Floats polynomial(Floats x, std::initializer_list<float> coefficients) {
  Floats sum = splat(*coefficients.begin());
  for (auto next = coefficients.begin() + 1; next != coefficients.end(); ++next)
    sum = fma(sum, x, splat(*next));
  return sum;
}

// Saturates at 2**-126 and 2**126.
inline Floats exp2(Floats x) {
  x = min(max(x, splat(-126.f)), splat(126.f));
  const Floats rounder = splat(0x1.8p23f);  // Adding it leaves the nearest integer in the low bits.
  const Floats shifted = x + rounder;
  const Floats fraction = x - (shifted - rounder);
  const Floats power = polynomial(fraction, {1.5403530e-4f, 1.3333558e-3f, 9.6181291e-3f,
                                             5.5504109e-2f, 0.24022651f, 0.69314718f, 1.f});
  return Floats(Ints(power) + ((Ints(shifted) - Ints(rounder)) << 23));
}

// For positive, normal x.
inline Floats log2(Floats x) {
  const Ints exponent = (Ints(x) - Ints(splat(0.70710678f))) >> 23;
  const Floats mantissa = Floats(Ints(x) - (exponent << 23));
  const Floats t = (mantissa - 1.f) / (mantissa + 1.f);  // The series of 2 atanh(t) / ln 2.
  const Floats series = polynomial(t * t, {0.41219858f, 0.57707802f, 0.96179669f, 2.8853901f});
  return fma(t, series, to_floats(exponent));
}

// Uniform in (0, 1], for the indices from `first` on: a hash of each, so the same in any order.
inline Floats uniform_by_index(Index first, std::uint32_t seed) {
  using Words = Vector<std::uint32_t>;
  Words bits = (Words(truncate(lane_numbers())) + std::uint32_t(first)) * 0x9e3779b9u + seed;
  bits = (bits ^ bits >> 16) * 0x85ebca6bu;  // MurmurHash3's finaliser.
  bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
  return (to_floats(Ints((bits ^ bits >> 16) >> 1)) + 1.f) * 0x1p-31f;
}

FASTSEG_SIMD_END
