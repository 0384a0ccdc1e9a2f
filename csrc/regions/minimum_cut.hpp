// The step of Nagamochi and Ibaraki's search for the cheapest of all cuts.
#pragma once

#include "regions/weighted_graph.hpp"

namespace fastseg {

// Groups nodes so that, if some cut is cheaper than `bound`, a cheapest one parts no group. The
// graph is connected, and no single node's edges weigh less than `bound`. Returns the count of the
// groups, which is below that of the nodes.
Index group_inseparable(Context& context, const WeightedGraph& graph, double bound,
                        std::int32_t* groups);

}  // namespace fastseg
