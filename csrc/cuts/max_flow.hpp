// Max-flow on a general graph.
#pragma once

#include <cstdint>
#include <memory>

#include "cuts/flow_solver.hpp"
#include "cuts/graph.hpp"

namespace fastseg {

// The arrays are single rows: one entry a node, or one an edge.
struct GraphCapacities {
  const Graph* graph = nullptr;
  ArrayView source, sink, forward, backward;
  Rounding rounding;
  bool boykov_kolmogorov = false;  // Alone.
};

std::unique_ptr<FlowSolver> make_graph_solver(Context& context, const GraphCapacities& problem);

// Sums the capacities as given, not as rounded.
CutValue graph_cut_value(Context& context, const GraphCapacities& problem,
                         const std::uint8_t* source_side);

// Writes the net flow along each edge, in rounded units. `solver` is from make_graph_solver.
void read_edge_flows(Context& context, const GraphCapacities& problem, const FlowSolver& solver,
                     std::int64_t* flows);

}  // namespace fastseg
