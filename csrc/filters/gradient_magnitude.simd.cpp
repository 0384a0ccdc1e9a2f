#include "filters/gradient_magnitude.hpp"

#include <algorithm>

#include "core/thread_pool.hpp"

#include "filters/gradient.hpp"

FASTSEG_SIMD_BEGIN

void gradient_magnitude(Context& context, const ImageView& image, double sigma, float* out) {
  const GradientFilter filter(sigma, image.spacing);
  const Grid grid = image.grid();
  const Point extent{1, std::max<Index>(128, 8 * filter.radius),
                     std::max<Index>(1024, 8 * filter.radius)};
  parallel_for(context, Tiling{grid, extent}, [&](Box tile) {
    const Index columns = tile.extent().column, stride = round_up(columns, kRowAlignment);
    GradientStream stream(image, filter, tile.begin.column, columns);
    const Buffer<float> row(4 * stride);
    Pacer pacer(context);
    for_each_row(tile, [&](Point p) {
      stream.compute(p.plane, p.row, {&row[0], &row[stride], &row[2 * stride], &row[3 * stride]});
      std::copy_n(row.data(), columns, out + grid.index(p));
      pacer.advance(columns * filter.radius / 4);
    });
  });
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(gradient_magnitude);
