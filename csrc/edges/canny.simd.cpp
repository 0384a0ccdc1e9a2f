#include "edges/canny.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "core/order_statistics.hpp"
#include "core/thread_pool.hpp"
#include "edges/hysteresis.hpp"

#include "edges/gradient_window.hpp"

FASTSEG_SIMD_BEGIN
namespace {

using Word = EdgeBits::Word;

[[gnu::flatten]] void classify_row(const auto& window, Index columns, float below_low,
                                   float below_high, Word* weak, Word* strong) {
  const float* magnitudes = window.magnitudes();
  for (Index first = 0; first < columns; first += EdgeBits::kWordBits) {
    const auto word_of = [&](auto bits_at) {
      Word word = 0;
      for_each_constant<EdgeBits::kWordBits / kLanes>(
          [&](auto i) { word |= Word{bits_at(first + i * kLanes)} << i * kLanes; });
      return word;
    };
    const auto over = [&](float threshold) {
      return word_of([&](Index x) { return less_bits(splat(threshold), load(magnitudes + x)); });
    };
    Word candidates = over(below_low);
    if (candidates) {
      candidates &= word_of([&](Index x) { return window.ridge_bits(x); });
      *weak = candidates;
      *strong = candidates & over(below_high);
    }
    ++weak, ++strong;
  }
}

}  // namespace

void canny(Context& context, const ImageView& image, double sigma, float low, float high,
           std::uint8_t* edges) {
  const GradientFilter filter(sigma, image.spacing);
  // A magnitude equal to a threshold passes it.
  const float below_low = std::nextafter(low, 0.f), below_high = std::nextafter(high, 0.f);
  EdgeBits bits(image.grid());
  for_each_window(context, image.grid(), image.spacing, filter.radius,
                  [&](auto&& window, Box tile) {
                    Pacer pacer(context);
                    GradientStream stream(image, filter, window.first_column, window.columns);
                    const auto fill = [&](Index plane, Index row, GradientRow out) {
                      stream.compute(plane, row, out);
                      pacer.advance(window.columns * filter.radius / 4);
                    };
                    window.for_each_row(fill, [&](Point start) {
                      const Index word = bits.word_of(start), columns = tile.extent().column;
                      classify_row(window, columns, below_low, below_high, &bits.weak[word],
                                   &bits.strong[word]);
                    });
                  });
  fastseg::hysteresis(context, bits, edges);
}

float canny_threshold(Context& context, const ImageView& image, double sigma) {
  const GradientFilter filter(sigma, image.spacing);
  const Grid grid = image.grid();
  const Index enough = std::max<Index>(16, (1 << 12) / grid.columns);
  const Index lines = grid.planes * grid.rows;
  const Index wanted =
      grid.planes > 1 ? std::clamp<Index>(lines / 256, 32, 512) : std::min<Index>(lines / 32, 64);
  const Index rows = std::min(lines, std::max(enough, wanted));
  const Index step = ceil_div(grid.columns, std::max<Index>(256, grid.columns / 8));
  const Index per_row = ceil_div(grid.columns, step), stride = round_up(grid.columns, kLanes);

  std::vector<float> magnitudes(rows * per_row), roughness(rows * per_row);
  const Index rows_per_task = std::max<Index>(8, (1 << 12) / grid.columns);
  parallel_for(context, ceil_div(rows, rows_per_task), [&](Index task) {
    GradientStream stream(image, filter, 0, grid.columns);
    const Buffer<float> row(4 * stride);
    for (Index i = task * rows_per_task; i < std::min(rows, (task + 1) * rows_per_task); ++i) {
      // In a volume, even steps could meet the same row of every plane.
      const double within = grid.planes > 1 ? std::fmod(0.618034 * double(i), 1) : 0.5;
      const Index line = Index((double(i) + within) * double(lines) / double(rows));
      stream.compute(line / grid.rows, line % grid.rows,
                     {&row[0], &row[stride], &row[2 * stride], &row[3 * stride]});
      for (Index x = i % step, slot = i * per_row; x < grid.columns; x += step, ++slot)
        magnitudes[slot] = row[x], roughness[slot] = stream.roughness(x);
    }
  });

  // Flat and masked pixels say nothing about the rest, however many they are.
  std::size_t kept = 0;
  for (std::size_t i = 0; i < magnitudes.size(); ++i) {
    magnitudes[kept] = magnitudes[i], roughness[kept] = roughness[i];
    kept += magnitudes[i] > 0;
  }
  const OrderStatistics magnitude({magnitudes.data(), kept});
  // In a photograph, the strongest tenth. Where all edges are alike, well below them.
  const float salient = std::min(magnitude.quantile(0.9), 0.6f * magnitude.quantile(0.99));
  // The median difference of two samples of white noise is 0.954 deviations, and its gradient
  // passes five of its own deviations in four pixels of a million.
  const float noise = OrderStatistics({roughness.data(), kept}).quantile(0.5) / 0.954f;
  const float gain = std::max(filter.vertical.noise_gain(), filter.horizontal.noise_gain());
  // In a volume, half of five would let weak edges link up all through the noise.
  return std::max(salient, (grid.planes > 1 ? 8 : 5) * noise * gain);
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(canny);
FASTSEG_PROVIDE(canny_threshold);
