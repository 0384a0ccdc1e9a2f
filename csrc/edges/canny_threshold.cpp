#include "edges/canny_threshold.hpp"

#include <algorithm>

#include "core/order_statistics.hpp"
#include "filters/gaussian.hpp"

namespace fastseg {

Sampling::Sampling(Grid grid, double smoothing)
    : sigma(smoothing), is_volume(grid.planes > 1), lines(grid.planes * grid.rows) {
  count = is_volume ? std::clamp<Index>(lines / 256, 32, 512) : std::min<Index>(lines / 32, 64);
  count = std::max<Index>({count, 16, (1 << 12) / grid.columns});
  step = ceil_div(grid.columns, std::max<Index>(256, grid.columns / 8));
}

bool Sampling::widen(Index found) {
  constexpr Index kEnough = 400;
  if (found >= kEnough || (count >= lines && step == 1)) return false;
  // A line on its own loads all the rows that its filter reaches.
  count = 8 * count * gaussian_radius(sigma) > lines ? lines : 4 * count;
  step = 1;
  return true;
}

float threshold_of(const GradientSample& sample, const Sampling& plan, Spacing spacing) {
  const Index sloping = std::ssize(sample.magnitudes);
  if (sloping == 0) return 0;
  const float greatest = std::ranges::max(sample.magnitudes);
  // In a drawing, even the pixels near an edge mostly equal their neighbours, and every step
  // counts.
  const Index level = std::ranges::count(sample.roughness, 0.f);
  if (10 * sloping < 7 * sample.valid && 10 * level > 7 * sloping) return 0.08f * greatest;

  // In a photograph, the strongest tenth. Where all edges are alike, well below them.
  const OrderStatistics magnitude(sample.magnitudes);
  const float tenth = magnitude.quantile(0.9);
  const float salient = std::min(tenth, 0.6f * magnitude.quantile(0.99));
  // If even that tenth is faint beside the strongest, and little above the rest, it is all ground.
  const bool is_ground = greatest > 8 * tenth && tenth < 4 * magnitude.quantile(0.5);
  // The median difference of two samples of white noise is 0.954 deviations, and its gradient
  // passes five of its own deviations in four pixels of a million. In a volume, half of five would
  // let weak edges link up all through the noise.
  const float noise = OrderStatistics(sample.roughness).quantile(0.5) / 0.954f;
  const auto gain_along = [&](double step) {
    return GaussianTaps(plan.sigma, step, gaussian_radius(plan.sigma)).noise_gain();
  };
  const float gain = std::max(gain_along(spacing.row), gain_along(spacing.column));
  return std::max(is_ground ? 3 * tenth : salient, (plan.is_volume ? 8 : 5) * noise * gain);
}

float canny_threshold(Context& context, const ImageView& image, double sigma) {
  for (Sampling plan(image.grid(), sigma);;) {
    const GradientSample sample = sample_gradient(context, image, Part::all_of(image.grid()), plan);
    if (!plan.widen(std::ssize(sample.magnitudes)))
      return threshold_of(sample, plan, image.spacing);
  }
}

}  // namespace fastseg
