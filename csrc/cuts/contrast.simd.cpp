#include "cuts/contrast.hpp"

#include <algorithm>
#include <numbers>

#include "core/neighborhood.hpp"
#include "filters/planar_image.hpp"

#include "core/simd_math.hpp"

FASTSEG_SIMD_BEGIN
namespace {

// 0 where either pixel is missing.
Floats squared_slope(const PlanarImage& image, const float* here, const float* there, float scale) {
  Floats sum{};
  for (Index c = 0; c < image.channels; ++c) {
    const Index i = c * image.channel_stride;
    const Floats difference = (load(here + i) - load(there + i)) * scale;
    sum = fma(difference, difference, sum);
  }
  return min(max(sum, Floats{}), splat(1e12f));
}

}  // namespace

void contrast_weights(Context& context, const ImageView& image, int neighbors, double typical,
                      double strength, std::int32_t* weights, float* steepness) {
  const PlanarImage planar(context, image, image.grid().box());
  const Grid grid = image.grid();
  const int axes = is_volume_neighborhood(neighbors) ? 3 : 2;
  parallel_for(context, light_bands(grid), [&](Box box) {
    const Index count = box.extent().column;
    const Buffer<float> squares(round_up(count, kLanes));
    const Buffer<std::int32_t> row(round_up(count, kLanes));
    for_each_row(box, [&](Point start) {
      std::fill_n(squares.data(), round_up(count, kLanes), 0.f);
      for (int pair = 0; pair < neighbors / 2; ++pair) {
        const Point offset = neighbor_offset(neighbors, 2 * pair);
        const double length = image.spacing.length(offset);
        const auto scale = float(1 / (typical * length)), full = float(strength / length);
        const bool inside = grid.box().contains(start + Point{offset.plane, offset.row, 0});
        const float *here = planar.at(start), *there = inside ? planar.at(start + offset) : here;
        for (Index x = 0; x < count; x += kLanes) {
          const Floats slope2 = squared_slope(planar, here + x, there + x, scale);
          const Floats decay = exp2(max(slope2 * float(-0.5 * std::numbers::log2e), splat(-60.f)));
          store(&row[x], -floor(decay * -full));
          if (pair < axes) store(&squares[x], load(&squares[x]) + slope2);
        }
        std::copy_n(row.data(), count, weights + pair * grid.size() + grid.index(start));
      }
      float* out = steepness + grid.index(start);
      for (Index x = 0; x < count; ++x) out[x] = std::sqrt(squares[x] / float(axes));
    });
  });
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(contrast_weights);
