// Connected components.
#pragma once

#include <cstdint>

#include "core/array.hpp"
#include "core/context.hpp"
#include "core/dispatch.hpp"

namespace fastseg {

// Labels, from 1 in the order of their first pixels, the sets of pixels that are linked by axis
// neighbours whose `values` (contiguous, channels side by side) are at most `distance` apart,
// and lie in the same cell of a grid of side `cell`, which may be infinite.
// Pixels outside the mask get 0.
inline Kernel<void(Context&, Grid grid, const float* values, Index channels, float distance,
                   float cell, const ArrayView& mask, std::int32_t* labels)>
    label_similar;

}  // namespace fastseg
