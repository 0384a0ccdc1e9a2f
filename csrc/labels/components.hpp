// Connected components.
#pragma once

#include <cstdint>

#include "core/array.hpp"
#include "core/context.hpp"

namespace fastseg {

// Labels, from 1 in the order of their first pixels, the sets of pixels that are linked by axis
// neighbours whose `values` (contiguous, channels side by side) are at most `distance` apart.
// Pixels outside the mask get 0.
void label_similar(Context& context, Grid grid, const float* values, Index channels, float distance,
                   const ArrayView& mask, std::int32_t* labels);

}  // namespace fastseg
