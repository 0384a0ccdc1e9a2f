// sRGB to CIELAB and CIELUV, with the D65 white. Values beyond 0..1 follow the same curves,
// unclipped.
#pragma once

#include "filters/row_loader.hpp"

#include "core/simd_math.hpp"

FASTSEG_SIMD_BEGIN

// x ** (-1 / n) within 4%, for positive x: a float's bits are close to its scaled logarithm.
inline Floats rough_inverse_root(Floats x, float n) {
  const float bias = (1 + 1 / n) * (127 - 0.052f) * 0x1p23f;
  return Floats(truncate(fma(to_floats(Ints(x)), splat(-1 / n), splat(bias))));
}

// With r = rough_inverse_root(x, 5), x ** 2.4 is (x r) ** 3 * (x r ** 5) ** -0.6, and a polynomial
// gives the last factor to 2e-7.
inline Floats linear_from_srgb(Floats v) {
  const Floats x = fma(max(v, Floats{}), splat(1 / 1.055f), splat(0.055f / 1.055f));
  const Floats r = rough_inverse_root(x, 5), xr = x * r, r2 = r * r;
  const Floats mend =
      polynomial(fma(-xr * r2, r2, splat(1.f)),
                 {0.358012f, 0.386694f, 0.41583f, 0.4798845f, 0.6000005f, 1.0000002f});
  return v > 0.04045f ? xr * xr * xr * mend : v * (1 / 12.92f);
}

// Likewise, the cube root is x r ** 2 * (x r ** 3) ** (-2 / 3).
inline Floats lab_curve(Floats t) {
  const Floats x = max(t, splat(216.f / 24389)), r = rough_inverse_root(x, 3), xr2 = x * r * r;
  const Floats mend =
      polynomial(fma(-xr2, r, splat(1.f)), {0.459359f, 0.499718f, 0.555528f, 0.6666504f, 1.f});
  return t > 216.f / 24389 ? xr2 * mend : fma(t, splat(841.f / 108), splat(4.f / 29));
}

// To a 32nd of an 8-bit level. One picture in any dtype then gives the same bits, where rounding
// would send a greedy algorithm another way.
inline Floats snapped(Floats v) {
  constexpr float kLevels = 255 * 32, kWhole = 0x1.8p23f;
  return (fma(v, splat(kLevels), splat(kWhole)) - kWhole) * (1 / kLevels);
}

// Converts `count` pixels in place, in three rows that lie `stride` apart, and multiplies the last
// two by `chroma`. Short loops let the processor overlap their long chains of products.
template <ColorSpace Space>
void convert_srgb(float* values, Index count, Index stride, float chroma) {
  float *first = values, *second = values + stride, *third = values + 2 * stride;
  for (float* row : {first, second, third})
    for (Index i = 0; i < count; i += kLanes)
      store(row + i, linear_from_srgb(snapped(load(row + i))));
  for (Index i = 0; i < count; i += kLanes) {
    const Floats red = load(first + i), green = load(second + i), blue = load(third + i);
    // X, Y and Z over white's. Each row of the matrix sums to 1, so written as offsets from green,
    // grey has no chroma at all.
    const auto mix = [&](float of_red, float of_blue) {
      return fma(red - green, splat(of_red), fma(blue - green, splat(of_blue), green));
    };
    const Floats x = mix(0.433950f, 0.189840f);
    const Floats y = mix(0.212673f, 0.072175f);
    const Floats z = mix(0.017757f, 0.872776f);
    const Floats curved = lab_curve(y), lightness = fma(curved, splat(116.f), splat(-16.f));
    store(first + i, lightness);
    if constexpr (Space == ColorSpace::lab) {
      store(second + i, (lab_curve(x) - curved) * (500 * chroma));
      store(third + i, (curved - lab_curve(z)) * (200 * chroma));
    } else {
      constexpr float kX = 0.95047f, kZ = 3 * 1.08883f, kSum = kX + 15 + kZ;
      const Floats sum = x * kX + y * 15.f + z * kZ;
      const Floats gain = sum > 1e-9f ? lightness * (13 * chroma / kSum) / sum : Floats{};
      store(second + i, ((x - y) * 15.f + (x - z) * kZ) * (4 * kX) * gain);
      store(third + i, ((y - x) * kX + (y - z) * kZ) * 9.f * gain);
    }
  }
}

FASTSEG_SIMD_END
