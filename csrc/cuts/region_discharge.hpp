// One chunk's step in a max-flow over many (Shekhovtsov and Hlavac 2013), with the roles of the
// terminals exchanged: deficits draw flow from the rim, and what excess reaches is the source side.
#pragma once

#include <cstdint>
#include <limits>

#include "cuts/grid_capacities.hpp"

namespace fastseg {

// A pixel's level is at most the number of chunk borders between it and any excess.
inline constexpr std::int32_t kCutOff = std::numeric_limits<std::int32_t>::max();

// A state is a plane of excess over the window, and then one of residuals for each neighbour. It is
// int32, or int64 if `is_wide`. The rim around the core has only its arcs to and from the core.
struct RegionState {
  void* planes;
  bool is_wide;
  Grid window;
  Box core;
  int neighbors;
};

// Solves the core on its own. Writes level 0 where its excess reaches, and 1 elsewhere.
void start_region(Context& context, const GridCapacities& problem, const RegionState& state,
                  std::int32_t* levels);

// Given the rim's levels, draws flow from the lowest first, and writes the core's. What has been
// drawn from a pixel of the rim shows in its residuals alone.
void discharge_region(Context& context, const RegionState& state, std::int32_t* levels);

}  // namespace fastseg
