// Edge pixels as ordered chains of sub-pixel points (after Devernay 1995).
#pragma once

#include <vector>

#include "filters/gradient.hpp"

namespace fastseg {

// With room for each edge pixel.
struct ContourPoints {
  double* places;  // Row and column.
  Index* pixels;
};

struct Contour {
  Index end;  // Of its points, which follow those of the one before.
  Index is_closed;
};

// `pixels` are the ascending flat indices of an image's edges, and `sigma` the gradient's. Each
// goes into one chain, which runs with the gradient mostly pointing to its left as it is displayed.
std::vector<Contour> link_edges(Context& context, Grid grid, Spacing spacing, double sigma,
                                GradientArrays<const float> gradient, const Index* pixels,
                                Index count, ContourPoints out);

}  // namespace fastseg
