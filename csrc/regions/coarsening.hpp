// Smaller graphs that keep a graph's weak cuts.
#pragma once

#include "regions/weighted_graph.hpp"

namespace fastseg {

// Gathers nodes that are strongly tied into connected groups, numbered from 0. Returns their
// count. At least half of the nodes that have an edge get company.
Index group_nodes(Context& context, const WeightedGraph& graph, std::int32_t* groups);

// Room for as many edges as the graph had.
struct ContractedGraph {
  Index nodes;
  std::int32_t *starts, *neighbors;
  double *weights, *volumes;
};

// Makes each group one node, and sums volumes and parallel edges. Nodes of a negative group vanish,
// and their edges count in no volume.
void contract(Context& context, const WeightedGraph& graph, const std::int32_t* groups,
              const ContractedGraph& out);

}  // namespace fastseg
