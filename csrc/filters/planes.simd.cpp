#include "filters/planes.hpp"

#include <algorithm>

#include "core/buffer.hpp"
#include "core/thread_pool.hpp"
#include "filters/gaussian.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN
namespace {

struct Taps {
  Taps(double sigma, double step)
      : weights(GaussianTaps(sigma, step, gaussian_radius(sigma / step)).smooth) {}
  Index radius() const { return std::ssize(weights) - 1; }

  // line(k) is the input, shifted by k.
  void apply(auto line, Index count, float* __restrict out) const {
    const float* middle = line(0);
    for (Index x = 0; x < count; ++x) out[x] = weights[0] * middle[x];
    for (Index k = 1; k <= radius(); ++k) {
      const float *before = line(-k), *after = line(k), weight = weights[k];
      for (Index x = 0; x < count; ++x) out[x] += weight * (after[x] + before[x]);
    }
  }

  std::vector<float> weights;
};

// Whole rows, of about `pixels` pixels together.
Tiling row_bands(Grid grid, Index pixels) { return bands(grid, std::max(pixels, grid.columns)); }

}  // namespace

void load_planes(Context& context, const ImageView& image, float* out) {
  constexpr Index kRun = 512;
  const Grid grid = image.grid();
  parallel_for(context, light_bands(grid), [&](Box band) {
    const Buffer<float> values(image.channels() * kRun);
    for_each_row(band, [&](Point p) {
      for (; p.column < band.end.column; p.column += kRun) {
        const Index count = std::min(kRun, band.end.column - p.column);
        load_row(image, p, count, values.data(), kRun, 0);
        for (Index c = 0; c < image.channels(); ++c)
          std::copy_n(&values[c * kRun], count, out + c * grid.size() + grid.index(p));
      }
    });
  });
}

void gaussian_filter(Context& context, Grid grid, Index count, Spacing spacing, double sigma,
                     const float* in, float* out) {
  const Taps down(sigma, spacing.row), across(sigma, spacing.column);
  const Grid all{count * grid.planes, grid.rows, grid.columns};
  const Tiling tiling = row_bands(all, (1 << 17) / (down.radius() + across.radius()));
  const bool is_volume = grid.planes > 1;
  const Buffer<float> partial(is_volume ? all.size() : 0);
  if (is_volume) {
    const Taps deep(sigma, spacing.plane);
    parallel_for(context, tiling, [&](Box band) {
      for_each_row(band, [&](Point p) {
        const Index first = p.plane / grid.planes * grid.planes, last = first + grid.planes - 1;
        deep.apply(
            [&](Index k) {
              return in + all.index({std::clamp(p.plane + k, first, last), p.row, 0});
            },
            grid.columns, &partial[all.index(p)]);
      });
    });
    in = partial.data();
  }
  parallel_for(context, tiling, [&](Box band) {
    const Index margin = round_up(across.radius(), kRowAlignment);
    const Buffer<float> padded(grid.columns + 2 * margin);
    float* line = padded.data() + margin;
    for_each_row(band, [&](Point p) {
      down.apply(
          [&](Index k) {
            return in + all.index({p.plane, std::clamp<Index>(p.row + k, 0, grid.rows - 1), 0});
          },
          grid.columns, line);
      std::fill_n(line - margin, margin, line[0]);
      std::fill_n(line + grid.columns, margin, line[grid.columns - 1]);
      across.apply([&](Index k) { return line + k; }, grid.columns, out + all.index(p));
    });
  });
}

void stretch_rows(Context& context, Grid grid, Index factor, Index rows, const float* in,
                  float* out) {
  struct Blend {
    Index first, second;
    float share;
  };
  std::vector<Blend> blends(rows);
  for (Index row = 0; row < rows; ++row) {
    const double place = std::clamp((row + 0.5) / factor - 0.5, 0., grid.rows - 1.);
    blends[row] = {Index(place), Index(std::ceil(place)), float(place - std::floor(place))};
  }
  const Grid stretched{grid.planes, rows, grid.columns};
  with_constant<1>(grid.columns, [&](auto columns) {
    parallel_for(context, row_bands(stretched, 1 << 15), [&](Box band) {
      for_each_row(band, [&](Point p) {
        const auto [first, second, share] = blends[p.row];
        const float* plane = in + p.plane * grid.rows * columns;
        const float *a = plane + first * columns, *b = plane + second * columns;
        float* __restrict to = out + (p.plane * rows + p.row) * columns;
        for (Index x = 0; x < columns; ++x) to[x] = a[x] + share * (b[x] - a[x]);
      });
    });
  });
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(load_planes);
FASTSEG_PROVIDE(gaussian_filter);
FASTSEG_PROVIDE(stretch_rows);
