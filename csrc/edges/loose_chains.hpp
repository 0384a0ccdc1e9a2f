// The weak edges of a chunk whose fate lies in other chunks.
#pragma once

#include <vector>

#include "edges/hysteresis.hpp"

namespace fastseg {

struct LoosePixel {
  Index pixel, chain;  // Chains count from 1.
};

void clear_outside(EdgeBits& bits, Box kept);

// After hysteresis: the weak pixels that are not edges, but hang together with a side of the core
// beyond which the grid goes on. This uses `bits` up.
std::vector<LoosePixel> find_loose_chains(Context& context, EdgeBits& bits, Box core);

}  // namespace fastseg
