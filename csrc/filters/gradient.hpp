// The derivative-of-Gaussian gradient of a whole image, as gradient_stream.hpp defines it.
#pragma once

#include "core/context.hpp"
#include "filters/row_loader.hpp"

namespace fastseg {

// Contiguous arrays over one grid.
template <class Float>
struct GradientArrays {
  Float* magnitude;
  Float *deep, *down, *right;  // Each may be null.
};

// Multiplies what it writes by `gain`.
inline Kernel<void(Context&, const ImageView& image, double sigma, float gain,
                   GradientArrays<float> out)>
    gradient;

}  // namespace fastseg
