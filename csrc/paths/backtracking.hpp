// From distances to paths. This is apart from the searches, which all share it.
//
// A step is tight if it accounts for the difference between the distances at its ends. Paths are
// stored as one direction code a pixel, which names the neighbour that is next toward the root.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/context.hpp"
#include "core/dispatch.hpp"
#include "paths/pixel_set.hpp"
#include "paths/step_model.hpp"

namespace fastseg {

// Neighbour k has the code k + 1.
inline constexpr std::uint8_t kUnreached = 0, kRoot = 31;

struct Route {
  std::vector<Index> pixels;  // From the start on.
  double cost = kInfinity;    // Infinite if they do not reach a goal.
  Index effort = 0;           // The search's expansions or passes.
};

// Writes each pixel's direction to, and the index of, its nearest source; -1 if there is none.
void trace_field(Context& context, const CostMap& map, const double* distance, bool bottleneck,
                 std::span<const Index> sources, std::uint8_t* directions, std::int32_t* nearest);

// To `goal` from the source that reached it. `directions` comes in as all kUnreached, and leaves so
// unless this throws.
Route trace_to_goal(Context& context, const CostMap& map, const double* distance, bool bottleneck,
                    const PixelSet& sources, Index goal, std::uint8_t* directions);

// The pixels from `first` to its root.
std::vector<Index> follow_directions(Grid grid, int neighbors, const std::uint8_t* directions,
                                     Index first);

// Flags that trace_downhill adds to a code: the pixel has a neighbour at its own distance, and it
// has several tight steps into it.
inline constexpr std::uint8_t kBesideLevel = 64, kTied = 128;

// The start of trace_field. Writes the directions of the pixels that a tight step enters from a
// lower distance, and `reached` or -1 as each pixel's nearest source.
inline Kernel<void(Context&, const CostMap& map, const double* distance, std::int32_t reached,
                   std::uint8_t* directions, std::int32_t* nearest)>
    trace_downhill;

}  // namespace fastseg
