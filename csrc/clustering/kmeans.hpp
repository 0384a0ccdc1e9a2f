// Lloyd's algorithm, and the search for each point's nearest centre. Centres are rows of channels,
// and the first of equally near ones wins.
#pragma once

#include <cstdint>
#include <vector>

#include "clustering/point_set.hpp"

namespace fastseg {

struct LloydResult {
  double inertia;
  Index iterations;
};

// Moves the centres until their squared shifts sum to at most `tolerance`. A centre that is left
// without weight moves to the point farthest from its own centre, unless all points lie on theirs.
// Writes the labels of whole blocks, and each cluster's weight.
inline Kernel<LloydResult(Context&, const PointSet& points, double* centers, Index k,
                          Index max_iterations, double tolerance, std::int32_t* labels,
                          double* cluster_weights, Progress progress)>
    lloyd;

// Writes the labels and squared distances of whole blocks. Returns for each centre its points'
// sums: of each channel times the weight, and of the weight. The inertia comes last.
inline Kernel<std::vector<double>(Context&, const PointSet& points, const double* centers, Index k,
                                  std::int32_t* labels, float* distances)>
    nearest_to_points;

// Writes -1 outside the mask.
inline Kernel<void(Context&, const ImageView& image, const double* centers, Index k,
                   std::int32_t* labels)>
    nearest_to_pixels;

}  // namespace fastseg
