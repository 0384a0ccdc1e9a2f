// Whether a map is a maze of narrow corridors.
#pragma once

#include "paths/step_model.hpp"

namespace fastseg {

// F* sweeps a whole tile for each bend of a corridor, and a queue visits only the corridor. Judged
// by a sample of the passable pixels: many lie between two near walls.
inline bool has_narrow_corridors(const CostMap& map, bool has_goal) {
  // Pixels that are far dearer than the cheapest act as walls on the way to a goal. So that noise
  // is not taken for a maze, they count only beside a straight stretch.
  const double dear = has_goal && map.least > 0 ? 256 * map.least : kInfinity;
  if (!map.has_walls && map.greatest < dear) return false;
  const Grid grid = map.grid;
  const auto cost_at = [&](Point p) -> double {
    if (!grid.box().contains(p)) return 0;
    return map.is_double ? static_cast<const double*>(map.data)[grid.index(p)]
                         : static_cast<const float*>(map.data)[grid.index(p)];
  };
  const auto lies_between = [&](Point p, Point axis, Index reach, double wall) {
    int sides = 0;
    for (const Point step : {axis, -axis}) {
      Point beside = p;
      Index left = reach;
      while (left > 0 && cost_at(beside = beside + step) < wall) --left;
      sides += left > 0;
    }
    return sides == 2;
  };
  const Index reach = grid.planes > 1 ? 4 : 1, samples = std::min<Index>(grid.size(), 4096);
  Index passable = 0, cheap = 0, walled = 0, hemmed = 0;
  for (Index sample = 0; sample < samples && passable < 256; ++sample) {
    const Point p = grid.point(Index((sample * 0x9e3779b97f4a7c15u >> 32) * grid.size() >> 32));
    if (!(cost_at(p) < kInfinity)) continue;
    bool is_walled = false, is_hemmed = false, is_straight = false;
    for (const Point axis : {Point{1, 0, 0}, Point{0, 1, 0}, Point{0, 0, 1}}) {
      is_walled |= lies_between(p, axis, reach, kInfinity);
      is_hemmed |= lies_between(p, axis, 1, dear);
      is_straight |=
          grid.box().contains(p + axis) && std::max(cost_at(p + axis), cost_at(p - axis)) < dear;
    }
    ++passable, walled += is_walled;
    if (cost_at(p) < dear) ++cheap, hemmed += is_hemmed && is_straight;
  }
  return 2 * walled >= passable || (4 * cheap > passable && 2 * hemmed > cheap);
}

}  // namespace fastseg
