// A max-flow problem on a grid, as the caller stated it.
#pragma once

#include <array>
#include <cstdint>

#include "core/dispatch.hpp"
#include "cuts/capacities.hpp"
#include "cuts/flow_grid.hpp"

namespace fastseg {

struct GridCapacities {
  ArrayView source, sink, mask;
  int neighbors = 4;
  // Entry p of arcs[k] is for the arc from p to its neighbour k. Any may be empty.
  std::array<ArrayView, kMaxNeighbors> arcs;
  bool symmetric = true;  // An empty array then mirrors the opposite one.
  Rounding rounding;
  bool boykov_kolmogorov = false;
};

template <class Capacity>
inline Kernel<void(Context&, const GridCapacities&, FlowGrid<Capacity>& network)> fill_flow_grid;

// Sums the capacities as given, not as rounded.
inline Kernel<CutValue(Context&, const GridCapacities&, const std::uint8_t* source_side)>
    grid_cut_value;

}  // namespace fastseg
