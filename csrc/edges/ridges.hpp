// Whether a magnitude is a maximum, against those interpolated along the gradient on either side.
#pragma once

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN

// Values that differ by no more than rounding are a tie, which the lower index wins.
inline unsigned peak_bits(Floats before, Floats centre, Floats after) {
  constexpr float kTie = 1 + 1e-5f;
  return less_bits(before * kTie, centre) & less_bits(after, centre * kTie);
}

// Bit i is set if lane i of `here` is a maximum along (down, right), which is given in pixels.
// The three rows of magnitudes are aligned, and have a vector on either side.
inline unsigned ridge_bits_in_image(const float* above, const float* here, const float* below,
                                    Floats down, Floats right) {
  constexpr std::integral_constant<Index, 1> kOne;
  const auto [above_left, above_right] = load_either_side(above, kOne);
  const auto [here_left, here_right] = load_either_side(here, kOne);
  const auto [below_left, below_right] = load_either_side(below, kOne);

  // The gradient's line leaves the 3 x 3 square between an axis neighbour and a corner.
  const Ints sideways = abs(right) > abs(down);
  const Ints rising = (Ints(down) ^ Ints(right)) < 0;
  const Floats axis_before = sideways ? here_left : load(above);
  const Floats axis_after = sideways ? here_right : load(below);
  const Floats rising_before = sideways ? below_left : above_right;
  const Floats rising_after = sideways ? above_right : below_left;
  const Floats corner_before = rising ? rising_before : above_left;
  const Floats corner_after = rising ? rising_after : below_right;

  // Everything is multiplied by the larger component, which saves dividing by it.
  const Floats larger = max(abs(down), abs(right)), to_corner = min(abs(down), abs(right));
  const Floats to_axis = larger - to_corner;
  const Floats before = fma(corner_before, to_corner, axis_before * to_axis);
  const Floats after = fma(corner_after, to_corner, axis_after * to_axis);
  return peak_bits(before, load(here) * larger, after);
}

// The same, with around(plane, row) giving the magnitudes at those offsets.
inline unsigned ridge_bits_in_volume(auto around, Floats deep, Floats down, Floats right) {
  const Floats largest = max(max(abs(deep), abs(down)), abs(right));
  const Floats leading = abs(deep) == largest ? deep : abs(down) == largest ? down : right;
  // Trilinear interpolation, where the gradient's line leaves the 3 x 3 x 3 cube.
  const auto beside = [&](float side) {
    const auto toward = [&](Floats component, auto at) {
      const Floats middle = at(0),
                   other = (Ints(component) ^ Ints(leading * side)) < 0 ? at(-1) : at(1);
      return fma(other - middle, abs(component) / largest, middle);
    };
    return toward(deep, [&](Index plane) {
      return toward(down, [&](Index row) {
        return toward(right, [&](Index column) { return load(around(plane, row) + column); });
      });
    });
  };
  return peak_bits(beside(-1), load(around(0, 0)), beside(1));
}

FASTSEG_SIMD_END
