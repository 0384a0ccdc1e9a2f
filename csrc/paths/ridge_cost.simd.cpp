#include "paths/ridge_cost.hpp"

#include <limits>

#include "core/thread_pool.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN
namespace {

Floats best_response(const LineBank& bank, const float* values, const float* squares) {
  const auto mean = [](const float* of, const Index* offsets, Index count) {
    Floats sum{};
    for (Index i = 0; i < count; ++i) sum += load(of + offsets[i]);
    return sum * (1.f / float(count));
  };
  Floats best = splat(-std::numeric_limits<float>::infinity());
  for (Index filter = 0; filter < bank.filters; ++filter) {
    const Index* offsets = bank.offsets + filter * bank.length;
    const auto moments = [&](const Index* first, Index count) {
      const Floats level = mean(values, first, count);
      return std::pair{level, fma(-level, level, mean(squares, first, count))};
    };
    const auto [strip, within] = moments(offsets, bank.taps);
    const auto [sides, beside] = moments(offsets + bank.taps, bank.length - bank.taps);
    const Floats variance = max(min(within, beside), Floats{});
    best = max(fma(sqrt(variance), splat(-bank.deviation_weight), strip - sides), best);
  }
  return best;
}

}  // namespace

void line_response(Context& context, const LineBank& bank, const float* values,
                   const float* squares, Grid padded, Box inner, float* out) {
  const Grid grid = Grid::of(inner.extent());
  parallel_for(context, Tiling{grid, {4, 16, 64}}, [&](Box tile) {
    for_each_row(tile, [&](Point p) {
      for (; p.column < tile.end.column; p.column += kLanes) {
        const Index i = padded.index(inner.begin + p);
        const Floats best = best_response(bank, values + i, squares + i);
        store_some(out + grid.index(p), best, grid.columns - p.column);
      }
    });
  });
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(line_response);
