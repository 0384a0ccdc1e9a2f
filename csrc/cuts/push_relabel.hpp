// Goldberg and Tarjan's push-relabel method (1988) on a grid, a vector of nodes at a time.
#pragma once

#include <cstdint>

#include "core/dispatch.hpp"
#include "cuts/flow_grid.hpp"

namespace fastseg {

// Moves flow until no excess can reach a deficit. Writes 1 for each pixel that an excess still
// reaches, which is the smallest minimum cut, and 0 for the others.
template <class Capacity>
inline Kernel<void(Context&, FlowGrid<Capacity>& network, std::uint8_t* source_side)> push_relabel;

}  // namespace fastseg
