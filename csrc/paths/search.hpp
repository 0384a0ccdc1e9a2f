// The least cost from sources to a goal, or to every pixel, by any method.
#pragma once

#include <algorithm>
#include <span>

#include "core/thread_pool.hpp"
#include "paths/best_first.hpp"
#include "paths/fstar.hpp"

namespace fastseg {

enum class PathMethod { fstar, dijkstra, astar };

// Fills `distance` as best_first describes.
inline void find_distances(Context& context, const CostMap& map, PathMethod method,
                           std::span<const Index> sources, Index goal, double* distance) {
  parallel_runs(context, map.grid.size(), [&](Index begin, Index end) {
    std::fill(distance + begin, distance + end, kInfinity);
  });
  for (const Index source : sources) distance[source] = 0;
  if (method == PathMethod::fstar)
    fstar(context, map, sources, goal, distance);
  else
    best_first(context, map, sources, goal, method == PathMethod::astar, distance);
}

}  // namespace fastseg
