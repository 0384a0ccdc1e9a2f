// Turning clusters of pixels, which may lie in many pieces, into connected regions.
#pragma once

#include <cstdint>

#include "core/context.hpp"
#include "core/dispatch.hpp"

namespace fastseg {

// Keeps the `count` largest pieces of equal `labels`. Each other joins the neighbour that is most
// like it, if the mask leaves it one. `means` has a row of channels for each label, and
// -1 is outside the mask. Afterwards regions count from 1, with 0 outside.
inline Kernel<void(Context&, Grid grid, const float* means, Index channels, Index count,
                   std::int32_t* labels)>
    absorb_fragments;

}  // namespace fastseg
