// The faces between pixels of different regions.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/grid.hpp"

namespace fastseg {

// Calls visit(low label, high label, pixel, step, size) for each face between a pixel of `box` and
// the next along an axis, where the labels differ and neither is negative. `faces` is the length or
// area of a pixel's side across each axis.
template <class Visit>
void for_each_face(Grid grid, Box box, const std::int32_t* labels, Spacing faces, Visit&& visit) {
  const std::pair<Point, double> axes[] = {
      {{0, 0, 1}, faces.column}, {{0, 1, 0}, faces.row}, {{1, 0, 0}, faces.plane}};
  for (const auto& axis : axes) {
    const Box tails = box & grid.box().shifted(-axis.first);
    for_each_row(tails, [&, offset = grid.index(axis.first)](Point p) {
      for (Index i = grid.index(p); p.column < tails.end.column; ++i, ++p.column) {
        if (labels[i] == labels[i + offset]) continue;
        const auto [low, high] = std::minmax(labels[i], labels[i + offset]);
        if (low >= 0) visit(low, high, p, axis.first, axis.second);
      }
    });
  }
}

}  // namespace fastseg
