// Points spread evenly over the valid pixels of a grid.
#pragma once

#include <array>
#include <vector>

#include "core/array.hpp"
#include "core/context.hpp"

namespace fastseg {

struct SeedLayout {
  std::vector<std::array<float, 3>> positions;  // Plane, row and column.
  std::array<double, 3> cell;                   // The pixels from one to the next, on each axis.
  double side;                                  // The same, in the units of the spacing.
};

// Exactly `count` points, or one for each valid pixel if those are fewer, in cells that are as near
// to physical cubes as the grid allows. `mask` may be empty.
SeedLayout lay_out_seeds(Context& context, Grid grid, const ArrayView& mask, Spacing spacing,
                         Index count);

}  // namespace fastseg
