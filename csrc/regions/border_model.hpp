// How strong the borders between regions are.
#pragma once

#include <cstdint>
#include <numeric>

#include "core/dispatch.hpp"
#include "core/grid.hpp"

namespace fastseg {

// All that is known of regions and borders are sums, so that it adds up when they merge.
struct RegionSums {
  Index count, edge_count;
  const std::int32_t* edges;
  // A row for each edge: its length, and then the sum of each cue along it.
  const float* borders;
  Index cues;
  const float* sizes;
  // A row for each region: the sums of several descriptors, padded to a multiple of 16. The first
  // `histograms` of them, each a multiple of 16 wide, are compared by the roots of their means.
  const float* descriptors;
  const std::int64_t* widths;
  Index descriptor_count, histograms;
  float length_power, area_power;  // They make lengths and areas of areas and volumes.

  Index width() const {
    return round_up(std::accumulate(widths, widths + descriptor_count, Index{0}), 16);
  }

  // A border's features are the logarithms of: each cue's mean, each descriptor's difference, the
  // length, and the larger and the smaller region's area.
  Index features() const { return cues + descriptor_count + 3; }
};

// A logistic model of whether a border is a true boundary. Without weights, a border's strength is
// the mean of its first cue, and less where the smaller region's size is not far above floors[0].
struct BorderModel {
  const float* floors;  // Added before the logarithm.
  // A pair for each feature: its weight, and what that gains with the last feature. Then the bias.
  const float* weights;
};

// Writes a row of features for each edge.
inline Kernel<void(const RegionSums& regions, const float* floors, float* out)> describe_borders;

inline Kernel<void(const RegionSums& regions, const BorderModel& model, float* out)>
    border_strengths;

}  // namespace fastseg
