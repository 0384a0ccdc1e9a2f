// Max-flow on a grid, by either solver.
#pragma once

#include <memory>

#include "cuts/flow_solver.hpp"
#include "cuts/grid_capacities.hpp"

namespace fastseg {

std::unique_ptr<FlowSolver> make_grid_solver(Context& context, const GridCapacities& problem);

}  // namespace fastseg
