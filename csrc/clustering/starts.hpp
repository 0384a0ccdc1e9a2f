// Where clustering starts: a sample that misses no far cluster, and k-means++ on it.
#pragma once

#include <cstdint>
#include <vector>

#include "core/context.hpp"
#include "filters/row_loader.hpp"

namespace fastseg {

// A pixel is drawn with the chance weight * (even + by_distance * squared distance from `mean`), by
// a hash of its index (the lightweight coreset of Bachem, Lucic and Krause 2018).
struct SampleRule {
  const float* mean;
  float even, by_distance;
  std::uint32_t seed;
};

struct Draw {
  Index pixel;
  double weight;  // Its own, over its chance.
};

// `weights` may be null. The hash takes the index in the whole, and a draw has that in the part.
inline Kernel<std::vector<Draw>(Context&, const ImageView& image, const float* weights,
                                const SampleRule& rule, Part)>
    draw_sample;

// Greedy k-means++ (Arthur and Vassilvitskii 2007) on `count` points, a multiple of kRowAlignment,
// in a row for each channel. Each of the `k` centres is the best of `trials` points, which are
// drawn by as many `uniforms` in [0, 1). Writes the numbers of the points chosen.
inline Kernel<void(Context&, const float* values, const float* weights, Index count, Index channels,
                   const double* uniforms, Index k, Index trials, Index* chosen)>
    kmeans_plus_plus;

}  // namespace fastseg
