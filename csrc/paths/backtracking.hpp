// From distances to paths. This is apart from the searches, so all of them break ties alike.
//
// A step is tight if it accounts for the difference between the distances at its ends. Paths are
// stored as one direction code a pixel, which names the neighbour that is next toward the root.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/context.hpp"
#include "core/dispatch.hpp"
#include "paths/step_model.hpp"

namespace fastseg {

// Neighbour k has the code k + 1.
inline constexpr std::uint8_t kUnreached = 0, kRoot = 127;

// Writes each pixel's direction to, and the index of, its nearest source; -1 if there is none.
void trace_field(Context& context, const CostMap& map, const double* distance,
                 std::span<const Index> sources, std::uint8_t* directions, std::int32_t* nearest);

// Writes directions that lead from `start` to `goal`, which was reached from there.
// `directions` comes in as kUnreached. `scratch` has an entry for each pixel.
void trace_to_goal(Context& context, const CostMap& map, const double* distance, Index start,
                   Index goal, std::uint8_t* directions, std::int32_t* scratch);

// The pixels from `first` to its root.
std::vector<Index> follow_directions(Grid grid, int neighbors, const std::uint8_t* directions,
                                     Index first);

// trace_field for one source, a pixel at a time. Returns false, having written nothing of use, if
// some step is free: the pixels across it could then point at each other.
inline Kernel<bool(Context&, const CostMap& map, const double* distance, std::uint8_t* directions,
                   std::int32_t* nearest)>
    trace_downhill;

}  // namespace fastseg
