// Merging regions in rounds, the weakest borders first.
#pragma once

#include <vector>

#include "regions/border_model.hpp"
#include "regions/merge_tree.hpp"

namespace fastseg {

// In each round, about `share` of the regions join the neighbour across their weakest border.
// Stops when no more than `until` are left, or none touch.
inline Kernel<std::vector<Merge>(Context&, const RegionSums& regions, const BorderModel& model,
                                 double share, Index until)>
    agglomerate;

// For each edge, the mean of the levels at which it vanishes with each of the shares.
void average_levels(Context& context, const RegionSums& regions, const BorderModel& model,
                    std::span<const double> shares, float* levels);

}  // namespace fastseg
