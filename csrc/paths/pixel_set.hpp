// The sources or the goals of a search.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/grid.hpp"

namespace fastseg {

struct PixelSet {
  PixelSet(Grid of, std::span<const Index> indices)
      : grid(of), pixels(indices.begin(), indices.end()) {
    if (!std::ranges::is_sorted(pixels)) std::ranges::sort(pixels);
    if (pixels.empty()) return;
    box.begin = box.end = grid.point(pixels[0]);
    for (const Index pixel : pixels)
      box = {lower(box.begin, grid.point(pixel)),
             upper(box.end, grid.point(pixel) + Point{1, 1, 1})};
  }

  // `i` is the index of `p`.
  bool contains(Point p, Index i) const {
    return box.contains(p) && std::ranges::binary_search(pixels, i);
  }

  // The least of the values at the members that lie in `part`.
  double least_within(Box part, const double* values) const {
    double least = kInfinity;
    for_each_row(part & box, [&](Point start) {
      const Index end = grid.index({start.plane, start.row, part.end.column});
      for (auto i = std::ranges::lower_bound(pixels, grid.index(start));
           i != pixels.end() && *i < end; ++i)
        least = std::min(least, values[*i]);
    });
    return least;
  }

  Grid grid;
  std::vector<Index> pixels;  // Flat indices, ascending.
  Box box{};                  // The smallest around them.
};

}  // namespace fastseg
