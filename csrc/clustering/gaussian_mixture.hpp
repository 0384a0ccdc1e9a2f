// A Gaussian mixture's densities, and the expectation step of fitting one.
#pragma once

#include <cstdint>
#include <vector>

#include "clustering/point_set.hpp"

namespace fastseg {

// Component j whitens x to y = whitening[j] (x - means[j]) + biases[j], and has the weighted log
// density log_scales[j] - |y|**2 / 2. The bias makes up for the mean's rounding to a float.
struct Mixture {
  Index count, channels;
  const float *means, *biases;
  const float* whitening;  // Lower triangular matrices, or with `diagonal` only their diagonals.
  const float* log_scales;
  bool diagonal;
};

// For each component, sums over the points by their weights and its share of them: of 1, of y, and
// of the lower triangle (or diagonal) of y y', row by row. Last comes the sum of the log densities.
// Whitened, the sums keep their precision in every direction, however thin the component.
// With `hard`, the most probable component takes the whole of a point.
inline Kernel<std::vector<double>(Context&, const PointSet& points, const Mixture& mixture,
                                  bool hard)>
    mixture_moments;

// Writes the most probable components of whole blocks.
inline Kernel<void(Context&, const PointSet& points, const Mixture& mixture, std::int32_t* labels)>
    mixture_labels;

// Each may be null. Outside the mask they get -1, NaN and 0.
struct MixtureMaps {
  std::int32_t* labels;
  float* log_densities;
  float* probabilities;  // With a pixel's components side by side.
};

inline Kernel<void(Context&, const ImageView& image, const Mixture& mixture, MixtureMaps maps)>
    evaluate_mixture;

}  // namespace fastseg
