// The basins of a relief.
#pragma once

#include <cstdint>

#include "core/context.hpp"

namespace fastseg {

// Each pixel goes with the axis neighbour of steepest descent. Level ground from which nothing
// descends is a basin. Basins count from 0; pixels of infinite height get -1. Returns their number.
Index label_basins(Context& context, Grid grid, Spacing spacing, const float* heights,
                   std::int32_t* labels);

}  // namespace fastseg
