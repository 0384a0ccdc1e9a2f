// An undirected graph of affinities, as compressed sparse rows.
#pragma once

#include <cstdint>

#include "core/grid.hpp"
#include "core/thread_pool.hpp"

namespace fastseg {

// Each edge stands in both of its nodes' rows, with a weight above 0. There are no loops.
struct WeightedGraph {
  Index nodes;
  const std::int32_t *starts, *neighbors;
  const double* weights;
  const double* volumes;  // A node's total affinity, that to itself included. Above 0.

  // Calls visit(neighbour, weight).
  template <class Visit>
  [[gnu::always_inline]] void for_each_edge(Index node, Visit&& visit) const {
    for (Index e = starts[node], end = starts[node + 1]; e < end; ++e)
      visit(neighbors[e], weights[e]);
  }

  // Runs of nodes with enough edges to repay a thread, if `count` nodes stand for all of them.
  Tiling runs(Index count) const {
    return bands({1, 1, count}, 1 + (count << 15) / (Index{starts[nodes]} + nodes));
  }

  // Runs task(node) for each node.
  template <class Task>
  void parallel_nodes(Context& context, Task&& task) const {
    parallel_for(context, runs(nodes), [&](Box run) {
      for (Index node = run.begin.column; node < run.end.column; ++node) task(node);
    });
  }
};

}  // namespace fastseg
