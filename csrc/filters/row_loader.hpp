// The one way in for pixels: any type and strides become planar rows of floats.
#pragma once

#include <limits>

#include "core/array.hpp"
#include "core/dispatch.hpp"

namespace fastseg {

// The lanes of the widest vector. Float rows are allocated in multiples of this.
inline constexpr Index kRowAlignment = 16;

// For pixels outside the mask: near to nothing, and false in every comparison.
inline constexpr float kMissing = std::numeric_limits<float>::quiet_NaN();

enum class ColorSpace { raw, lab, luv };

// Pixels, and how to turn them into the values that kernels see: (pixel - offset) * scale.
struct ImageView {
  ArrayView pixels;
  ArrayView mask;   // Bytes, non-zero where valid; or empty.
  Spacing spacing;  // The finest axis has 1.
  double offset = 0, scale = 1;
  // Unless raw, the first three values are taken for sRGB in 0..1 and converted, and any others
  // are multiplied by 100.
  ColorSpace color = ColorSpace::raw;
  float chroma = 1;  // Multiplies a and b, or u and v.

  Grid grid() const { return pixels.grid; }
  Index channels() const { return pixels.channels; }
  bool is_valid(Point p) const { return !mask || *mask.at(p); }
};

// Writes channel c of `count` pixels from `start` on to out[c * stride ...], and `missing` for
// those outside the mask. It may also overwrite the rest of each row's last kRowAlignment floats.
inline Kernel<void(const ImageView& image, Point start, Index count, float* out, Index stride,
                   float missing)>
    load_row;

// Writes the values of the pixels with the given flat indices, as rows of image.channels().
void load_points(const ImageView& image, const Index* indices, Index count, float* out);

}  // namespace fastseg
