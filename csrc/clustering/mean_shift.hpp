// Mean shift among weighted points, on a tree of their blocks' boxes.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>

#include "clustering/point_set.hpp"

namespace fastseg {

// Each node of a level stands for a block of the level below, and the first level's for the points'
// blocks. The last level has one block.
struct PointTree {
  struct Level {
    Level(Index size, Index channels)
        : centroids(size, channels), corners(centroids.blocks * 2 * channels * kBlock) {}

    // A row of kBlock for the least of each channel, and then for the greatest.
    float* boxes(Index block) const { return &corners[block * 2 * centroids.channels * kBlock]; }

    PointSet centroids;
    Buffer<float> corners;
  };

  const PointSet& points;
  std::deque<Level> levels;
};

inline Kernel<std::unique_ptr<PointTree>(Context&, const PointSet& points)> build_tree;

struct WindowOptions {
  double bandwidth;  // The flat kernel's radius, its surface included, or the Gaussian's deviation.
  bool gaussian;
  double tolerance;  // A window has arrived after a shift this short, in bandwidths.
  Index max_steps;
};

// Moves `count` windows, which are rows of channels. Writes the weight in each before its last
// step, and whether it has arrived.
inline Kernel<void(Context&, const PointTree& tree, const WindowOptions& options, float* windows,
                   Index count, double* densities, std::uint8_t* arrived)>
    shift_windows;

// Takes the points with the given `places` in that order. Each that has no leader yet becomes that
// of all others without one within `radius`. Writes each one's leader, as an index into `places`.
inline Kernel<void(Context&, const PointTree& tree, const std::int32_t* places, double radius,
                   std::int32_t* leaders)>
    choose_leaders;

}  // namespace fastseg
