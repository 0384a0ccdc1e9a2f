// The graph Laplacian D - W on several vectors at once, and an approximate inverse of it.
//
// Vectors stand side by side: `width` doubles a node.
#pragma once

#include <span>

#include "core/dispatch.hpp"
#include "regions/weighted_graph.hpp"

namespace fastseg {

struct GraphLevel {
  WeightedGraph graph;
  const std::int32_t* groups;  // Each node's in the next level. Null in the last.
};

// Both take and give vectors scaled by the root of the volumes, which makes the operators symmetric
// and Shi and Malik's eigenproblem an ordinary one.

inline Kernel<void(Context&, const WeightedGraph& graph, Index width, const double* in,
                   double* out)>
    apply_laplacian;

// One multigrid cycle for the Laplacian plus `shift` times the volumes.
inline Kernel<void(Context&, std::span<const GraphLevel> levels, double shift, Index width,
                   const double* in, double* out)>
    invert_laplacian;

}  // namespace fastseg
