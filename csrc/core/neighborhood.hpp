// The offsets to a pixel's neighbours: 4, 8 or 16 in an image; 6, 18 or 26 in a volume.
#pragma once

#include "core/grid.hpp"

namespace fastseg {

inline constexpr int kMaxNeighbors = 26;

// Neighbours come in opposite pairs, shortest first, beginning with right and left.
constexpr int opposite(int neighbor) { return neighbor ^ 1; }

constexpr bool is_volume_neighborhood(int count) { return count == 6 || count > 16; }

constexpr Point neighbor_offset(int count, int neighbor) {
  constexpr Point kInImage[] = {{0, 0, 1}, {0, 1, 0},  {0, 1, 1}, {0, 1, -1},
                                {0, 1, 2}, {0, 1, -2}, {0, 2, 1}, {0, 2, -1}};
  constexpr Point kInVolume[] = {{0, 0, 1},  {0, 1, 0},  {1, 0, 0},  {0, 1, 1},  {0, 1, -1},
                                 {1, 0, 1},  {1, 0, -1}, {1, 1, 0},  {1, -1, 0}, {1, 1, 1},
                                 {1, 1, -1}, {1, -1, 1}, {1, -1, -1}};
  const int pair = neighbor / 2;
  const Point forward = is_volume_neighborhood(count) ? kInVolume[pair] : kInImage[pair];
  return neighbor % 2 ? -forward : forward;
}

// How far the neighbours reach along each axis.
constexpr Point neighborhood_margin(int count) {
  const Index width = count == 16 ? 2 : 1;
  return {is_volume_neighborhood(count), width, width};
}

}  // namespace fastseg
