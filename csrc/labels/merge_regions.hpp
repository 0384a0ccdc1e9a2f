// Merging regions that are small, or like a neighbour.
#pragma once

#include <cstdint>

#include "core/context.hpp"

namespace fastseg {

struct MergeRules {
  double alike;  // Neighbours whose means are closer than this merge.
  // A region below `min_size` joins its closest neighbour, unless it has `min_distinct_size` and
  // that one is farther than `distinct`.
  Index min_size, min_distinct_size;
  double distinct;
};

// Merges by the rules, with the means as they stand after earlier merges. Two neighbours that the
// rules once leave apart are not compared again. `edges` holds pairs of regions; `sizes` and
// `means` are overwritten. Writes each region's new number, counted from 0 in the order of the
// lowest members.
void merge_regions(Context& context, Index count, Index channels, std::int64_t* sizes,
                   double* means, const std::int32_t* edges, Index edge_count,
                   const MergeRules& rules, std::int32_t* numbers);

}  // namespace fastseg
