#include "filters/gradient.hpp"

#include <algorithm>

#include "core/thread_pool.hpp"

#include "filters/gradient_stream.hpp"

FASTSEG_SIMD_BEGIN

void gradient(Context& context, const ImageView& image, double sigma, float gain,
              GradientArrays<float> out) {
  const GradientFilter filter(sigma, image.spacing);
  const Grid grid = image.grid();
  // Writing the results takes most of the time, and goes fastest in long rows.
  const Point extent{1, std::max<Index>(128, 8 * filter.radius),
                     std::max<Index>(40'000 / filter.radius, 8 * filter.radius)};
  parallel_for(context, Tiling{grid, extent}, [&](Box tile) {
    const Index columns = tile.extent().column, stride = round_up(columns, kRowAlignment);
    GradientStream stream(context, image, filter, tile.begin.column, columns);
    const Buffer<float> memory(4 * stride, 0.f);
    const GradientRow row{&memory[0], &memory[stride], &memory[2 * stride], &memory[3 * stride]};
    for_each_row(tile, [&](Point p) {
      stream.compute(p.plane, p.row, row);
      const auto write = [&](const float* from, float* to) {
        if (to)
          std::transform(from, from + columns, to + grid.index(p),
                         [gain](float v) { return v * gain; });
      };
      write(row.magnitude, out.magnitude), write(row.deep, out.deep);
      write(row.down, out.down), write(row.right, out.right);
    });
  });
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(gradient);
