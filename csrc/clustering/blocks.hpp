// Vector arithmetic on the blocks of a PointSet.
#pragma once

#include <limits>

#include "clustering/point_set.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN

inline constexpr float kFar = std::numeric_limits<float>::infinity();

// Writes the least of each channel, and then the greatest. Missing values do not count.
inline void find_box(const float* values, Index channels, Index stride, Index count, float* box) {
  for (Index c = 0; c < channels; ++c, values += stride) {
    Floats low = splat(kFar), high = -low;
    for (Index i = 0; i < count; i += kLanes)
      low = min(load(values + i), low), high = max(load(values + i), high);
    box[c] = least_of(low), box[channels + c] = greatest_of(high);
  }
}

// From a vector of points, whose channels lie `stride` apart. As a sum of squared differences,
// unlike as a dot product, it stays precise far from the origin.
inline Floats squared_distances(const float* values, Index stride, const float* to, auto channels) {
  Floats sum{};
  for_each_index(channels, [&](auto c) {
    const Floats difference = load(values + c * stride) - to[c];
    sum = fma(difference, difference, sum);
  });
  return sum;
}

// The least and greatest squared distance between a point and a box, a channel at a time. Rounding
// is monotonic, so they also bound what squared_distances computes.
struct DistanceBounds {
  Floats nearest{}, farthest{};

  void add(Floats point, Floats low, Floats high) {
    const Floats below = low - point, above = point - high;
    const Floats gap = max(max(below, above), Floats{}), span = min(below, above);
    nearest = fma(gap, gap, nearest);
    farthest = fma(span, span, farthest);
  }
};

FASTSEG_SIMD_END
