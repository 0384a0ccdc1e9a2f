// Local improvement of a normalized cut.
#pragma once

#include "regions/weighted_graph.hpp"

namespace fastseg {

// Moves single nodes to a neighbour's part, while that lowers the sum over the parts of cut over
// volume. No part is emptied. Parts count from 0. `at_border` comes in non-zero for at least the
// nodes with an edge to another part, and leaves so. Returns the sum.
double improve_cut(Context& context, const WeightedGraph& graph, Index part_count,
                   std::int32_t* parts, std::uint8_t* at_border);

}  // namespace fastseg
