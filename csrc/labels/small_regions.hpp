// Absorbing small regions into their neighbours.
#pragma once

#include <cstdint>

#include "core/context.hpp"

namespace fastseg {

// Each region below `min_size` joins the neighbour with the closest mean, until none that has a
// neighbour is left. `edges` holds pairs of regions; `sizes` and `means` are overwritten. Writes
// each region's new number, counted from 0 in the order of the lowest members.
void absorb_small_regions(Context& context, Index count, Index channels, std::int64_t* sizes,
                          double* means, const std::int32_t* edges, Index edge_count,
                          Index min_size, std::int32_t* numbers);

}  // namespace fastseg
