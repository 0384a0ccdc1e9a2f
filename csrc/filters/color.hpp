// sRGB to CIELAB, with the D65 white. Values beyond 0..1 follow the same curves, unclipped.
#pragma once

#include "core/simd_math.hpp"

FASTSEG_SIMD_BEGIN

inline Floats linear_from_srgb(Floats v) {
  return v > 0.04045f ? pow(fma(abs(v), splat(1 / 1.055f), splat(0.055f / 1.055f)), 2.4f)
                      : v * (1 / 12.92f);
}

inline Floats lab_curve(Floats t) {
  return t > 216.f / 24389 ? pow(abs(t), 1.f / 3) : fma(t, splat(841.f / 108), splat(4.f / 29));
}

// Converts one vector in place, in three rows that lie `stride` apart.
inline void lab_from_srgb(float* values, Index stride) {
  const Floats red = linear_from_srgb(load(values));
  const Floats green = linear_from_srgb(load(values + stride));
  const Floats blue = linear_from_srgb(load(values + 2 * stride));
  // Each row of the matrix sums to 1. Written as offsets from green, grey gives a = b = 0 exactly.
  const auto mix = [&](float of_red, float of_blue) {
    return lab_curve(fma(red - green, splat(of_red), fma(blue - green, splat(of_blue), green)));
  };
  const Floats x = mix(0.433950f, 0.189840f);
  const Floats y = mix(0.212673f, 0.072175f);
  const Floats z = mix(0.017757f, 0.872776f);
  store(values, fma(y, splat(116.f), splat(-16.f)));
  store(values + stride, (x - y) * 500.f);
  store(values + 2 * stride, (y - z) * 200.f);
}

FASTSEG_SIMD_END
