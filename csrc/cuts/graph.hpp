// The shape of a general graph, with each node's arcs side by side.
#pragma once

#include <cstdint>
#include <vector>

#include "core/buffer.hpp"
#include "core/thread_pool.hpp"

namespace fastseg {

// Each edge (tail, head) makes two arcs, one at either end.
struct Graph {
  using Id = std::int32_t;

  // `ends` holds two valid node numbers for each edge, and outlives the graph.
  Graph(Context& context, Index node_count, const Id* edge_ends, Index edge_count);

  Id tail(Index edge) const { return ends[2 * edge]; }
  Id head(Index edge) const { return ends[2 * edge + 1]; }
  Id forward_arc(Index edge) const { return arcs[2 * edge]; }
  Id backward_arc(Index edge) const { return arcs[2 * edge + 1]; }

  // The inverse of `arcs`: for each arc, its index in `ends`. An even one leaves its edge's tail.
  std::vector<Id> arc_ends() const {
    std::vector<Id> inverse(2 * edges);
    for (Id end = 0; end < 2 * edges; ++end) inverse[arcs[end]] = end;
    return inverse;
  }

  const Index nodes, edges;
  const Id* const ends;
  const Buffer<Id> first_arc;  // Of each node, and one past the last.
  const Buffer<Id> arcs;       // For each entry of `ends`, the arc that leaves that node.
  Index degree = 0;            // The largest.
  // How far apart the ends of an edge are numbered: at most, and in nine edges of ten.
  Index reach = 0, typical_reach = 0;
};

}  // namespace fastseg
