// The passes over the graph that LOBPCG (Knyazev 2001) makes for (D - W) y = value D y.
#pragma once

#include <memory>
#include <span>

#include "core/dispatch.hpp"
#include "regions/weighted_graph.hpp"

namespace fastseg {

inline constexpr Index kVectorsAtOnce = 8;  // A cache line a node.

struct GraphLevel {
  WeightedGraph graph;
  const std::int32_t* groups;  // Each node's in the next level. Null in the last.
};

struct Eigenproblem {
  std::span<const GraphLevel> levels;  // The last has a node for each connected component.
  const std::int32_t* components;      // Of the first level's nodes.
  double shift;                        // For the preconditioner.
  Index width;                         // A multiple of kVectorsAtOnce.
};

// Three blocks of `width` vectors: the estimates, their corrections, and their last moves. All
// matrices are row-major.
class SearchSpace {
 public:
  virtual ~SearchSpace() = default;

  // Turns the residuals into corrections. Writes the upper triangles of the blocks' inner products
  // under D, and under D - W.
  virtual void correct(Context& context, double* overlaps, double* energies) = 0;

  // Makes new estimates from the blocks, by (3 width, width) coefficients. Writes the squared norms
  // of their residuals, under the inverse of D.
  virtual void advance(Context& context, const double* coefficients, const double* values,
                       double* squares) = 0;

  virtual void read_estimates(Context& context, double* out) const = 0;
};

// From (nodes, width) estimates whose mean over each component is 0.
inline Kernel<std::unique_ptr<SearchSpace>(Context&, const Eigenproblem&, const double* start)>
    make_search_space;

}  // namespace fastseg
