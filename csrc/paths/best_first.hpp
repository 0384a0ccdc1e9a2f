// Best-first search: Dijkstra's algorithm (1959), A* (Hart, Nilsson and Raphael 1968), and their
// relatives BF, Z and Z* (Pearl 1984).
#pragma once

#include "core/context.hpp"
#include "paths/pixel_set.hpp"
#include "paths/step_model.hpp"

namespace fastseg {

struct SearchRules {
  double limit;             // Nothing that costs more is reached.
  bool bottleneck;          // A path costs as much as its dearest step.
  bool stops_early;         // A goal is tested when it is first generated.
  double weight;            // Of the heuristic. 0 gives Dijkstra's algorithm.
  bool may_use_buckets;     // In place of the heap, where steps are alike and no other rule is set.
  const double* estimates;  // The caller's heuristic, for each pixel; or null for our own.
};

// `distance` comes in as infinite. Without goals, it leaves as the least cost of reaching each
// pixel. With some, that holds at least along a cheapest path to the nearest, unless the rules give
// that up, and every other finite entry is the cost of some path, perhaps negated. Returns the
// number of expansions.
Index best_first(Context& context, const CostMap& map, const PixelSet& sources,
                 const PixelSet& goals, const SearchRules& rules, double* distance);

}  // namespace fastseg
