// F* (Fischler, Tenenbaum and Wolf 1981): a path array, swept down and up until nothing changes.
#pragma once

#include <span>

#include "core/context.hpp"
#include "core/dispatch.hpp"
#include "paths/best_first.hpp"

namespace fastseg {

// The arguments are those of best_first, and the distances are equal to the last bit.
inline Kernel<void(Context&, const CostMap& map, std::span<const Index> sources, Index goal,
                   double* distance)>
    fstar;

}  // namespace fastseg
