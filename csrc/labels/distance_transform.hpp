// The Euclidean distance transform (Felzenszwalb and Huttenlocher 2012), exact up to rounding.
#pragma once

#include "core/context.hpp"

namespace fastseg {

// `squares` comes in as 0 at some pixels and infinite at the others, and leaves as each pixel's
// squared distance from the nearest of the former.
void squared_distance_transform(Context& context, Grid grid, Spacing spacing, float* squares);

}  // namespace fastseg
