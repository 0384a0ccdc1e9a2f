// Maps summed over regions or along their borders, and values drawn on the borders.
//
// `labels` is contiguous, and negative at the pixels to leave out. `edges` holds the sorted pairs
// of the regions that touch, as find_borders gives them.
#pragma once

#include <cstdint>

#include "core/context.hpp"

namespace fastseg {

struct LabelMap {
  Grid grid;
  const std::int32_t* labels;
  Index count;
};

// Each of these writes `sums`, which has a row of `width` for each region or edge. The maps have a
// value for each `cell` of pixels.

// `values` has `width` side by side.
void sum_over_regions(Context& context, LabelMap regions, Point cell, const float* values,
                      Index width, float* sums);

// `words` are below `width`.
void count_over_regions(Context& context, LabelMap regions, Point cell, const std::int32_t* words,
                        Index width, float* sums);

// `values` has one map after the other. A face counts by its size, with the greater of its pixels.
void sum_along_borders(Context& context, LabelMap regions, const std::int32_t* edges,
                       Index edge_count, Spacing faces, Point cell, const float* values,
                       Index width, float* sums);

// Raises the first pixel of each face to its edge's value.
void draw_borders(Context& context, LabelMap regions, const std::int32_t* edges, Index edge_count,
                  const float* values, float* out);

}  // namespace fastseg
