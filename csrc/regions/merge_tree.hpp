// A hierarchy, as the list of its merges.
#pragma once

#include <cstdint>
#include <span>

#include "core/context.hpp"

namespace fastseg {

// Joins the regions that hold two leaves. No merge is below an earlier one of the same regions.
struct Merge {
  std::int32_t first, second;
  float level;
};

// For each pair of leaves in `edges`, writes the level at which they come together.
void meeting_levels(Context& context, Index leaves, std::span<const Merge> merges,
                    const std::int32_t* edges, Index edge_count, float* levels);

// The leaves are the first nodes, and each merge makes the next. Roots are their own parents.
void find_parents(Index leaves, std::span<const Merge> merges, std::int32_t* parents);

// `boxes` has a row of first and last corners for each node. Fills in those above the leaves.
void gather_boxes(std::span<const std::int32_t> parents, Index axes, std::int64_t* boxes);

}  // namespace fastseg
