// Sampled Gaussian filters. Both are (anti)symmetric, so only taps 0 ... radius are stored.
#pragma once

#include <cmath>
#include <vector>

#include "core/grid.hpp"

namespace fastseg {

inline Index gaussian_radius(double sigma) {
  return std::max<Index>(1, static_cast<Index>(std::ceil(3.5 * sigma)));
}

struct GaussianTaps {
  std::vector<float> smooth;  // Leaves a constant as it is.
  std::vector<float> derive;  // Gives the slope of a ramp, per unit of `spacing`.

  // At sigma = 0 these become the identity and the central difference.
  GaussianTaps(double sigma, double spacing, Index radius)
      : smooth(radius + 1), derive(radius + 1) {
    const double falloff = -0.5 / std::pow(std::max(sigma / spacing, 0.01), 2);
    const auto bell = [&](Index k) { return std::exp(falloff * k * k); };
    const auto slope = [&](Index k) { return k ? k * std::exp(falloff * (k * k - 1)) : 0; };
    double sum = 1, ramp_response = 0;
    for (Index k = 1; k <= radius; ++k) sum += 2 * bell(k), ramp_response += 2 * k * slope(k);
    for (Index k = 0; k <= radius; ++k) {
      smooth[k] = flush(bell(k) / sum);
      derive[k] = flush(slope(k) / ramp_response) / static_cast<float>(spacing);
    }
  }

  // The deviation of one gradient component on white noise of deviation 1.
  float noise_gain() const {
    float smoothed = smooth[0] * smooth[0], derived = 0;
    for (std::size_t k = 1; k < smooth.size(); ++k)
      smoothed += 2 * smooth[k] * smooth[k], derived += 2 * derive[k] * derive[k];
    return std::sqrt(smoothed * derived);
  }

 private:
  // Negligible taps would only make slow, subnormal products.
  static float flush(double tap) { return tap < 1e-9 ? 0 : static_cast<float>(tap); }
};

}  // namespace fastseg
