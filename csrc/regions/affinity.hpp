// Gaussian affinities between pixels.
#pragma once

#include <cstdint>

#include "core/context.hpp"
#include "core/dispatch.hpp"

namespace fastseg {

// Two pixels `offsets[k]` apart have the affinity gains[k] * g(d) * g(c), where d is the distance
// of their features, c the strongest contour between, and g(x) = floor + (1 - floor) * exp(-x * x).
struct PixelAffinity {
  Grid grid;
  const std::int32_t* nodes;  // Each pixel's, rising from 0; -1 if it is left out.
  const float* features;      // One contiguous array after the other.
  Index feature_count;
  const float* contours;  // May be null.
  const Point* offsets;   // In row-major order.
  const double* gains;
  Index offset_count;
  float floor;
};

// Writes each node's number of neighbours.
inline Kernel<void(Context&, const PixelAffinity& affinity, std::int32_t* counts)> count_neighbors;

// Fills in compressed sparse rows, and each row's sum.
inline Kernel<void(Context&, const PixelAffinity& affinity, const std::int32_t* starts,
                   std::int32_t* neighbors, double* weights, double* sums)>
    weigh_neighbors;

}  // namespace fastseg
