// Non-maximum suppression of a gradient that is given whole.
#pragma once

#include "filters/gradient.hpp"

namespace fastseg {

// Writes the magnitude where it peaks along the gradient, and 0 elsewhere.
inline Kernel<void(Context&, Grid grid, Spacing spacing, GradientArrays<const float> gradient,
                   float* out)>
    non_max_suppression;

}  // namespace fastseg
