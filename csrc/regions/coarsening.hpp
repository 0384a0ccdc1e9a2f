// Smaller graphs that keep a graph's weak cuts.
#pragma once

#include <vector>

#include "regions/weighted_graph.hpp"

namespace fastseg {

// Gathers nodes that are strongly tied into connected groups, numbered from 0. Returns their
// count. At least half of the nodes that have an edge get company.
Index group_nodes(Context& context, const WeightedGraph& graph, std::int32_t* groups);

// The nodes of each group, in order. Nodes of a negative group are left out.
struct Members {
  Members(const std::int32_t* groups, Index size, Index count);

  template <class Visit>
  void for_each(Index group, Visit&& visit) const {
    for (Index i = starts[group]; i < starts[group + 1]; ++i) visit(nodes[i]);
  }

  std::vector<std::int32_t> starts, nodes;
};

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
