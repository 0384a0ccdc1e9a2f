// Non-maximum suppression, interpolated along the gradient.
#pragma once

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN

// Bit i is set if lane i of `here` is a maximum along (down, right), which is given in pixels.
// The three rows of magnitudes are aligned, and have a vector on either side.
inline unsigned ridge_bits(const float* above, const float* here, const float* below, Floats down,
                           Floats right) {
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
  const Floats centre = load(here) * larger;

  // Values that differ by no more than rounding are a tie, which the lower index wins.
  constexpr float kTie = 1 + 1e-5f;
  return less_bits(before * kTie, centre) & less_bits(after, centre * kTie);
}

FASTSEG_SIMD_END
