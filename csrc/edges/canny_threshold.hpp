// An upper threshold for Canny that suits the image, from evenly spaced rows.
#pragma once

#include "core/context.hpp"
#include "filters/row_loader.hpp"

namespace fastseg {

inline Kernel<float(Context&, const ImageView& image, double sigma)> canny_threshold;

}  // namespace fastseg
