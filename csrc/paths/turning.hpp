// Cheapest paths when turning has a price: A* over pairs of a pixel and the step that entered it.
#pragma once

#include <span>

#include "paths/backtracking.hpp"
#include "paths/best_first.hpp"

namespace fastseg {

struct Turning {
  double penalty;  // For each radian.
  double memory;   // A search that needs more bytes throws std::bad_alloc.
};

// Turns count at the `waypoints` too, which are passed in order. Of
// the rules, only the limit and a weight of 0 or 1 count. `scratch` comes in as infinite, and
// leaves finite at the pixels that were reached.
Route search_with_turns(Context& context, const CostMap& map, const PixelSet& sources,
                        std::span<const Index> waypoints, const PixelSet& goals, Turning turning,
                        const SearchRules& rules, double* scratch);

}  // namespace fastseg
