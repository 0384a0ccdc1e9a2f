// Expansion and swap moves (Boykov, Veksler and Zabih 2001), each found by one minimum cut.
#pragma once

#include <cstdint>
#include <memory>

#include "core/dispatch.hpp"
#include "cuts/graph.hpp"
#include "cuts/grid_capacities.hpp"

namespace fastseg {

// An energy to be rounded to integers. Each array has a pixel, or a column, for each site or edge.
struct MoveEnergy {
  ArrayView unary;  // A channel for each label.
  double unary_scale = 1;
  // More than the edges at a site can make up for. A label that costs this much more than the
  // site's cheapest never survives, so greater costs are cut down to it, and infinity to twice it.
  std::int64_t unary_limit = 0;
  // Row-major and not negative. Times a rounded weight, an entry is on the unary costs' scale.
  const double* pairwise = nullptr;
  double edge_limit = 0;  // What that product is cut down to. In 32 bits it is whole and no larger.
  bool fits_32_bits = true;

  // Either a general graph with its weights, or the symmetric weights on a grid with its mask.
  const Graph* graph = nullptr;
  ArrayView edge_weights;
  GridCapacities grid;  // Its rounding serves both.
};

class MoveMaker {
 public:
  virtual ~MoveMaker() = default;

  // Each makes the best move of its kind, and returns how many sites changed. The energy never
  // rises. Where the pairwise costs are not a metric, an expansion minimises an upper bound.
  virtual Index expand(Context& context, int label) = 0;
  // Needs V(a, b) + V(b, a) >= V(a, a) + V(b, b).
  virtual Index swap(Context& context, int a, int b) = 0;

  virtual void read_labels(std::int32_t* labels) const = 0;
};

inline Kernel<std::unique_ptr<MoveMaker>(Context&, const MoveEnergy&, const std::int32_t* labels)>
    make_move_maker;

}  // namespace fastseg
