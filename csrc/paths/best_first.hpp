// Best-first search: Dijkstra's algorithm (1959), and A* (Hart, Nilsson and Raphael 1968).
#pragma once

#include <span>

#include "core/context.hpp"
#include "paths/step_model.hpp"

namespace fastseg {

inline constexpr Index kNoGoal = -1;

// `distance` comes in as 0 at the sources and infinity elsewhere. Without a goal, it leaves as the
// least cost of reaching each pixel. With one, that holds at least along a cheapest path to the
// goal, and every other finite entry is the cost of some path, perhaps negated.
void best_first(Context& context, const CostMap& map, std::span<const Index> sources, Index goal,
                bool use_heuristic, double* distance);

}  // namespace fastseg
