// The magnitude of an image's gradient, as gradient.hpp defines it.
#pragma once

#include "core/context.hpp"
#include "filters/row_loader.hpp"

namespace fastseg {

inline Kernel<void(Context&, const ImageView& image, double sigma, float* out)> gradient_magnitude;

}  // namespace fastseg
