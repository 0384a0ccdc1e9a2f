// Whole channels as contiguous arrays of floats, and separable filters on them.
#pragma once

#include "core/context.hpp"
#include "filters/row_loader.hpp"

namespace fastseg {

// Writes one channel after the other, with 0 outside the mask.
inline Kernel<void(Context&, const ImageView& image, float* out)> load_planes;

// Smooths each of `count` arrays with a Gaussian. Values beyond the border repeat the nearest.
// `out` is not `in`.
inline Kernel<void(Context&, Grid grid, Index count, Spacing spacing, double sigma, const float* in,
                   float* out)>
    gaussian_filter;

// Interpolates linearly along the rows axis of `grid`, to `rows` of them. Each row of `in` lies in
// the middle of `factor` rows of `out`.
inline Kernel<void(Context&, Grid grid, Index factor, Index rows, const float* in, float* out)>
    stretch_rows;

}  // namespace fastseg
