// The path array: cheapest paths that advance one plane at each step, found in one pass.
#pragma once

#include <cstdint>

#include "core/array.hpp"
#include "core/context.hpp"
#include "core/dispatch.hpp"

namespace fastseg {

struct SeamRules {
  Index max_step;    // Sideways, on each other axis.
  bool cut_corners;  // Else a step needs a way through pixels that are passable in both planes.
};

// `costs` holds floats or doubles. The first plane of `totals` comes in as 0 where a path may
// start, and infinite elsewhere. Writes each pixel's least sum, and the index within the plane
// before of the pixel that it comes from. Of equal ones, that is the nearest.
inline Kernel<void(Context&, const ArrayView& costs, SeamRules rules, double* totals,
                   std::int32_t* previous)>
    fill_path_array;

}  // namespace fastseg
