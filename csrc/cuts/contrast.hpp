// Contrast-sensitive weights between neighbours (Boykov and Jolly 2001).
#pragma once

#include <cstdint>

#include "core/context.hpp"
#include "core/dispatch.hpp"
#include "filters/row_loader.hpp"

namespace fastseg {

// A slope is the distance between two neighbours' values, over the length of the step and over
// `typical`. For each forward neighbour, `weights` gets an array of
// ceil(strength * exp(-slope**2 / 2) / length). `steepness` gets each pixel's root mean square
// slope along the axes. Entries of arcs that leave the grid or the mask mean nothing.
inline Kernel<void(Context&, const ImageView& image, int neighbors, double typical, double strength,
                   std::int32_t* weights, float* steepness)>
    contrast_weights;

}  // namespace fastseg
