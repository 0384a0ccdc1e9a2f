// The residual network of a grid: an array for each direction, and no list of arcs.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>

#include "core/buffer.hpp"
#include "core/neighborhood.hpp"
#include "core/thread_pool.hpp"

namespace fastseg {

// The terminals are folded into `excess`: positive is capacity left from the source, negative is
// capacity left to the sink. Moving any amount along an arc, within its capacity, changes the value
// of every cut by the same constant, so a solver may start from whatever flow the arrays hold.
//
// Rows are padded to whole vectors, and a frame of nodes without arcs surrounds the grid.
template <class Capacity>
class FlowGrid {
 public:
  static constexpr Index kAlignment = 16;

  // The caller then fills in `excess` and `residual` at each pixel, with 0 for arcs that leave.
  FlowGrid(Context& context, Grid pixels, int arcs_a_node)
      : grid(pixels),
        arcs(arcs_a_node),
        nodes{grid.planes + 2 * frame().plane, grid.rows + 2,
              round_up(grid.columns, kAlignment) + kAlignment},
        // Arrays that start an odd number of cache lines apart do not compete for cache sets.
        size(checked(round_up(nodes.size() + 2 * kAlignment, 1024) + 9 * kAlignment)),
        memory_((arcs + 1) * size) {
    excess = memory_.data();
    for (int k = 0; k < arcs; ++k) {
      residual[k] = excess + (k + 1) * size;
      offsets[k] = nodes.index(neighbor_offset(arcs, k));
    }
    parallel_for(context, arcs + 1, [&](Index array) { fill_frame(excess + array * size, 0); });
  }

  Point frame() const { return {is_volume_neighborhood(arcs), 1, kAlignment}; }
  Index node(Point p) const { return nodes.index(p + frame()); }

  // Sets each of an array's `size` entries that is not a pixel's.
  void fill_frame(Capacity* array, Capacity value) const {
    Index done = 0;
    for_each_row(grid.box(), [&](Point start) {
      std::fill(array + done, array + node(start), value);
      done = node(start) + grid.columns;
    });
    std::fill(array + done, array + size, value);
  }

  const Grid grid;
  const int arcs;
  const Grid nodes;
  const Index size;
  std::array<Index, kMaxNeighbors> offsets;
  std::array<Capacity*, kMaxNeighbors> residual;
  Capacity* excess;

 private:
  // Node numbers, and labels up to twice as large, are 32-bit.
  static Index checked(Index count) {
    if (count >= 1 << 30)
      throw std::invalid_argument("a grid for max-flow is limited to about 2**30 pixels");
    return count;
  }

  Buffer<Capacity> memory_;
};

// A FlowGrid as BoykovKolmogorov sees it. The frame's nodes have no capacities, so stay free.
template <class Capacity>
struct ImplicitGraph {
  using Id = std::int32_t;
  const FlowGrid<Capacity>& network;

  Index size() const { return network.size; }
  Index reach() const { return network.nodes.index(neighborhood_margin(network.arcs)); }
  Index typical_reach() const { return reach(); }
  Id first_arc(Id) const { return 0; }
  Id end_arc(Id) const { return network.arcs; }
  Id head(Id v, Id arc) const { return v + static_cast<Id>(network.offsets[arc]); }
  Id sister(Id arc) const { return opposite(arc); }
  Capacity& residual(Id v, Id arc) const { return network.residual[arc][v]; }
  Capacity& excess(Id v) const { return network.excess[v]; }
};

}  // namespace fastseg
