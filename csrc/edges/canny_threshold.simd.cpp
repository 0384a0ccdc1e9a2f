#include "edges/canny_threshold.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/order_statistics.hpp"
#include "core/thread_pool.hpp"

#include "filters/gradient_stream.hpp"

FASTSEG_SIMD_BEGIN
namespace {

// Flat and masked pixels say nothing about the rest, however many they are, so it holds none.
struct GradientSample {
  std::vector<float> magnitudes, roughness;
  Index valid = 0;  // Those that were looked at, flat ones included.
};

// Takes every `step`th pixel of so many lines.
GradientSample take_sample(Context& context, const ImageView& image, const GradientFilter& filter,
                           Index count, Index step) {
  const Grid grid = image.grid();
  const Index lines = grid.planes * grid.rows, stride = round_up(grid.columns, kLanes);
  const Index per_task = std::max<Index>({8, (1 << 12) / grid.columns, count / 64});
  std::vector<GradientSample> parts(ceil_div(count, per_task));
  parallel_for(context, std::ssize(parts), [&](Index task) {
    GradientStream stream(image, filter, 0, grid.columns);
    const Buffer<float> row(4 * stride);
    GradientSample part;
    part.magnitudes.reserve(per_task * ceil_div(grid.columns, step));
    part.roughness.reserve(part.magnitudes.capacity());
    for (Index i = task * per_task; i < std::min(count, (task + 1) * per_task); ++i) {
      // In a volume, even steps could meet the same row of every plane.
      const double within = grid.planes > 1 ? std::fmod(0.618034 * double(i), 1) : 0.5;
      Point p =
          grid.point(Index((double(i) + within) * double(lines) / double(count)) * grid.columns);
      stream.compute(p.plane, p.row, {&row[0], &row[stride], &row[2 * stride], &row[3 * stride]});
      for (p.column = i % step; p.column < grid.columns; p.column += step) {
        part.valid += image.is_valid(p);
        if (row[p.column] == 0) continue;
        part.magnitudes.push_back(row[p.column]);
        part.roughness.push_back(stream.roughness(p.column));
      }
      if (grid.planes > 1) context.checkpoint();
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

GradientSample take_enough(Context& context, const ImageView& image, const GradientFilter& filter) {
  constexpr std::size_t kEnough = 400;
  const Grid grid = image.grid();
  const Index lines = grid.planes * grid.rows;
  Index count =
      grid.planes > 1 ? std::clamp<Index>(lines / 256, 32, 512) : std::min<Index>(lines / 32, 64);
  count = std::max<Index>({count, 16, (1 << 12) / grid.columns});
  for (Index step = ceil_div(grid.columns, std::max<Index>(256, grid.columns / 8));;
       count *= 4, step = 1) {
    GradientSample sample = take_sample(context, image, filter, std::min(count, lines), step);
    if (sample.magnitudes.size() >= kEnough || (count >= lines && step == 1)) return sample;
    // A line on its own loads all the rows that its filter reaches.
    if (8 * count * filter.radius > lines) count = lines;
  }
}

}  // namespace

float canny_threshold(Context& context, const ImageView& image, double sigma) {
  const GradientFilter filter(sigma, image.spacing);
  const GradientSample sample = take_enough(context, image, filter);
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
  const float gain = std::max(filter.vertical.noise_gain(), filter.horizontal.noise_gain());
  return std::max(is_ground ? 3 * tenth : salient,
                  (image.grid().planes > 1 ? 8 : 5) * noise * gain);
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(canny_threshold);
