#include "edges/suppression.hpp"

#include "core/thread_pool.hpp"

#include "edges/gradient_window.hpp"

FASTSEG_SIMD_BEGIN

void non_max_suppression(Context& context, Grid grid, Spacing spacing,
                         GradientArrays<const float> gradient, float* out) {
  for_each_window(context, grid, spacing, 1, [&](auto&& window, Box tile) {
    const auto fill = [&](Index plane, Index row, GradientRow to) {
      const Index first = grid.index({plane, row, window.first_column});
      std::copy_n(gradient.magnitude + first, window.columns, to.magnitude);
      std::copy_n(gradient.down + first, window.columns, to.down);
      std::copy_n(gradient.right + first, window.columns, to.right);
      if (to.deep) std::copy_n(gradient.deep + first, window.columns, to.deep);
    };
    const Index columns = tile.extent().column;
    const Ints lane_bits = 1 << truncate(lane_numbers());
    window.for_each_row(fill, [&](Point start) {
      for (Index x = 0; x < columns; x += kLanes) {
        const Ints is_ridge = lane_bits & std::int32_t(window.ridge_bits(x));
        store_some(out + grid.index(start) + x,
                   is_ridge != 0 ? load(window.magnitudes() + x) : Floats{}, columns - x);
      }
    });
  });
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(non_max_suppression);
