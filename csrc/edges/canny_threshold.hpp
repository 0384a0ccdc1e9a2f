// An upper threshold for Canny that suits the image, from evenly spaced rows.
#pragma once

#include <vector>

#include "core/context.hpp"
#include "filters/row_loader.hpp"

namespace fastseg {

float canny_threshold(Context& context, const ImageView& image, double sigma);

// Its steps follow. Samples of an image's parts add up to that of the whole.

// Flat and masked pixels say nothing about the rest, however many they are, so it holds none.
struct GradientSample {
  std::vector<float> magnitudes, roughness;
  Index valid = 0;  // Those that were looked at, flat ones included.
};

// Every `step`th pixel of `count` of the lines.
struct Sampling {
  Sampling(Grid grid, double smoothing);

  // Takes in more pixels, unless it has `found` enough that slope or there are no more.
  bool widen(Index found);

  double sigma;
  bool is_volume;
  Index lines, count, step;
};

inline Kernel<GradientSample(Context&, const ImageView& window, Part, const Sampling&)>
    sample_gradient;

float threshold_of(const GradientSample& sample, const Sampling& plan, Spacing spacing);

}  // namespace fastseg
