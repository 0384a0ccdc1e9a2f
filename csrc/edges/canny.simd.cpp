#include "edges/canny.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "core/order_statistics.hpp"
#include "core/thread_pool.hpp"
#include "edges/hysteresis.hpp"

#include "core/simd.hpp"
#include "edges/suppression.hpp"
#include "filters/gradient.hpp"

FASTSEG_SIMD_BEGIN
namespace {

using Word = EdgeBits::Word;

// Three consecutive rows of a tile's gradient. Beyond the image the magnitude is 0.
class GradientWindow {
 public:
  GradientWindow(const ImageView& image, const GradientFilter& filter, Box tile)
      : rows_(image.grid().rows),
        lead_(std::min(tile.begin.column, kLanes)),
        end_(std::min(tile.end.column + 1, image.grid().columns) - tile.begin.column),
        stride_(round_up(end_, EdgeBits::kWordBits) + 3 * kRowAlignment),
        stream_(image, filter, tile.begin.column - lead_, lead_ + end_),
        memory_(9 * stride_, 0.f) {
    float* row = memory_.data() + kRowAlignment;
    for (GradientRow* slot : {&above, &here, &below}) {
      *slot = {row, row + stride_, row + 2 * stride_};
      row += 3 * stride_;
    }
  }

  void push(Index row) {
    std::swap(above, here);
    std::swap(here, below);
    const bool inside = row >= 0 && row < rows_;
    if (inside)
      stream_.compute(0, row, {below.magnitude - lead_, below.down - lead_, below.right - lead_});
    else
      std::fill_n(below.magnitude - lead_, lead_ + end_, 0.f);
    store(below.magnitude + end_, Floats{});
  }

  GradientRow above, here, below;

 private:
  const Index rows_, lead_, end_, stride_;
  GradientStream stream_;
  Buffer<float> memory_;
};

[[gnu::flatten]] void classify_row(const GradientWindow& window, Index columns, Spacing spacing,
                                   float below_low, float below_high, Word* weak, Word* strong) {
  const float *above = window.above.magnitude, *below = window.below.magnitude;
  const GradientRow here = window.here;
  const auto aspect = static_cast<float>(spacing.column / spacing.row);
  for (Index first = 0; first < columns; first += EdgeBits::kWordBits) {
    const auto word_of = [&](auto bits_at) {
      Word word = 0;
      for_each_constant<EdgeBits::kWordBits / kLanes>(
          [&](auto i) { word |= Word{bits_at(first + i * kLanes)} << i * kLanes; });
      return word;
    };
    const auto over = [&](float threshold) {
      return word_of(
          [&](Index x) { return less_bits(splat(threshold), load(here.magnitude + x)); });
    };
    Word candidates = over(below_low);
    if (candidates) {
      candidates &= word_of([&](Index x) {
        return ridge_bits(above + x, here.magnitude + x, below + x, load(here.down + x) * aspect,
                          load(here.right + x));
      });
      *weak = candidates;
      *strong = candidates & over(below_high);
    }
    ++weak, ++strong;
  }
}

// Narrow enough for the filter's rows to stay in cache, and tall enough to repay its start.
Tiling tiles_for(Grid grid, const GradientFilter& filter, int workers) {
  const Index strips = ceil_div(grid.columns, std::max<Index>(2048, 8 * filter.radius));
  const Index width = round_up(ceil_div(grid.columns, strips), EdgeBits::kWordBits);
  const Index lowest = std::max<Index>(4 * filter.radius, (1 << 14) / width);
  const Index tallest = std::max<Index>(lowest, 256);
  const Index count = round_up(ceil_div(grid.rows, tallest), workers);
  return {grid, {1, std::max(lowest, ceil_div(grid.rows, count)), width}};
}

}  // namespace

void canny(Context& context, const ImageView& image, double sigma, float low, float high,
           std::uint8_t* edges) {
  const GradientFilter filter(sigma, image.spacing);
  // A magnitude equal to a threshold passes it.
  const float below_low = std::nextafter(low, 0.f), below_high = std::nextafter(high, 0.f);
  EdgeBits bits(image.grid());
  parallel_for(context, tiles_for(image.grid(), filter, context.workers()), [&](Box tile) {
    Pacer pacer(context);
    GradientWindow window(image, filter, tile);
    window.push(tile.begin.row - 1);
    window.push(tile.begin.row);
    for_each_row(tile, [&](Point start) {
      window.push(start.row + 1);
      const Index word = bits.word_of(start), columns = tile.extent().column;
      classify_row(window, columns, image.spacing, below_low, below_high, &bits.weak[word],
                   &bits.strong[word]);
      pacer.advance(columns * filter.radius / kLanes);
    });
  });
  fastseg::hysteresis(context, bits, edges);
}

float canny_threshold(Context& context, const ImageView& image, double sigma) {
  const GradientFilter filter(sigma, image.spacing);
  const Grid grid = image.grid();
  const Index enough = std::max<Index>(16, (1 << 12) / grid.columns);
  const Index rows = std::min(grid.rows, std::max(enough, std::min<Index>(grid.rows / 32, 64)));
  const Index step = ceil_div(grid.columns, std::max<Index>(256, grid.columns / 8));
  const Index per_row = ceil_div(grid.columns, step), stride = round_up(grid.columns, kLanes);

  std::vector<float> magnitudes(rows * per_row), roughness(rows * per_row);
  const Index rows_per_task = std::max<Index>(8, (1 << 12) / grid.columns);
  parallel_for(context, ceil_div(rows, rows_per_task), [&](Index task) {
    GradientStream stream(image, filter, 0, grid.columns);
    const Buffer<float> row(3 * stride);
    for (Index i = task * rows_per_task; i < std::min(rows, (task + 1) * rows_per_task); ++i) {
      stream.compute(0, (2 * i + 1) * grid.rows / (2 * rows),
                     {&row[0], &row[stride], &row[2 * stride]});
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
  return std::max(salient, 5 * noise * gain);
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(canny);
FASTSEG_PROVIDE(canny_threshold);
