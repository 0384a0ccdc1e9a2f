// The pixels within a radius of one, as runs along the rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/grid.hpp"

namespace fastseg {

struct BallLine {
  Point middle;  // From the ball's centre.
  Index half;    // The run has this many pixels on either side of its middle.
};

// Offsets that no two pixels of the grid have are left out.
struct BallLines {
  BallLines(Grid grid, Spacing spacing, double radius2) {
    const auto steps = [](double length2, double step, Index side) {
      return std::min(Index(std::sqrt(length2) / step), side - 1);
    };
    reach = {steps(radius2, spacing.plane, grid.planes), steps(radius2, spacing.row, grid.rows),
             steps(radius2, spacing.column, grid.columns)};
    for_each_row(Box{{}, {1, 1, 1}}.grown({reach.plane, reach.row, 0}), [&](Point middle) {
      const double spare = radius2 - std::pow(spacing.length(middle), 2);
      if (spare < 0) return;
      lines.push_back({middle, steps(spare, spacing.column, grid.columns)});
      size += 2 * lines.back().half + 1;
    });
    std::ranges::stable_sort(lines, std::ranges::greater{}, &BallLine::half);
  }

  Point reach;
  Index size = 0;
  std::vector<BallLine> lines;  // The longest first.
};

}  // namespace fastseg
