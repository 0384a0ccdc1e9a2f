#include "edges/canny_threshold.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/thread_pool.hpp"

#include "filters/gradient_stream.hpp"

FASTSEG_SIMD_BEGIN

GradientSample sample_gradient(Context& context, const ImageView& image, Part place,
                               const Sampling& plan) {
  const GradientFilter filter(plan.sigma, image.spacing);
  const Grid grid = image.grid(), whole = place.whole;
  const Index count = std::min(plan.count, plan.lines), step = plan.step;
  const Index stride = round_up(grid.columns, kLanes);
  const Index per_task = std::max<Index>({8, (1 << 12) / grid.columns, count / 64});
  std::vector<GradientSample> parts(ceil_div(count, per_task));
  parallel_for(context, std::ssize(parts), [&](Index task) {
    GradientStream stream(context, image, filter, 0, grid.columns);
    const Buffer<float> row(4 * stride);
    GradientSample part;
    part.magnitudes.reserve(per_task * ceil_div(grid.columns, step));
    part.roughness.reserve(part.magnitudes.capacity());
    for (Index i = task * per_task; i < std::min(count, (task + 1) * per_task); ++i) {
      // In a volume, even steps could meet the same row of every plane.
      const double within = whole.planes > 1 ? std::fmod(0.618034 * double(i), 1) : 0.5;
      const auto line = Index((double(i) + within) * double(plan.lines) / double(count));
      Point p = whole.point(line * whole.columns) - place.origin;
      p.column = place.core.begin.column;
      if (!place.core.contains(p)) continue;
      stream.compute(p.plane, p.row, {&row[0], &row[stride], &row[2 * stride], &row[3 * stride]});
      p.column += (i % step + step - (p.column + place.origin.column) % step) % step;
      for (; p.column < place.core.end.column; p.column += step) {
        part.valid += image.is_valid(p);
        if (row[p.column] == 0) continue;
        part.magnitudes.push_back(row[p.column]);
        part.roughness.push_back(stream.roughness(p.column));
      }
    }
    parts[task] = std::move(part);
  });
  GradientSample all;
  for (const auto& [magnitudes, roughness, valid] : parts) {
    all.magnitudes.insert(all.magnitudes.end(), magnitudes.begin(), magnitudes.end());
    all.roughness.insert(all.roughness.end(), roughness.begin(), roughness.end());
    all.valid += valid;
  }
  return all;
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(sample_gradient);
