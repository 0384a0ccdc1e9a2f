// What boxes enclose, and the choice among boxes that overlap.
//
// Boxes come as arrays of (2, 3, count): their first corners and then their last, an axis at a
// time.
#pragma once

#include <vector>

#include "core/context.hpp"
#include "core/dispatch.hpp"

namespace fastseg {

struct Boxes {
  const float* corners;
  Index count;
};

// Regions of a hierarchy. Their count is a multiple of 16.
struct Outlines {
  Boxes boxes;
  const float* weights;    // Each one's own part of the contours' strength times length.
  const float* strengths;  // Of the weakest stretch of its outline.
};

inline constexpr Index kBoxMeasures = 8;

// Writes a row for each box: the weight of the regions that it encloses; the best fit to one
// region; and for each of six sides, the strength of the enclosed regions that reach it.
inline Kernel<void(Context&, Boxes boxes, const Outlines& outlines, float* out)> measure_boxes;

// In order, keeps up to `most` boxes whose intersection over union with each kept one is at most
// `overlap`. Returns their indices.
inline Kernel<std::vector<Index>(Context&, Boxes boxes, float overlap, Index most)>
    suppress_overlaps;

}  // namespace fastseg
