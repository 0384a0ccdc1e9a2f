#include "edges/canny.hpp"

#include <algorithm>
#include <cmath>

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

void classify(Context& context, const ImageView& image, double sigma, float low, float high,
              EdgeBits& bits) {
  const GradientFilter filter(sigma, image.spacing);
  // A magnitude equal to a threshold passes it.
  const float below_low = std::nextafter(low, 0.f), below_high = std::nextafter(high, 0.f);
  for_each_window(
      context, image.grid(), image.spacing, filter.radius, [&](auto&& window, Box tile) {
        GradientStream stream(context, image, filter, window.first_column, window.columns);
        const auto fill = [&](Index plane, Index row, GradientRow out) {
          stream.compute(plane, row, out);
        };
        window.for_each_row(fill, [&](Point start) {
          const Index word = bits.word_of(start), columns = tile.extent().column;
          classify_row(window, columns, below_low, below_high, &bits.weak[word],
                       &bits.strong[word]);
        });
      });
}

}  // namespace

void canny(Context& context, const ImageView& image, double sigma, float low, float high,
           std::uint8_t* edges) {
  EdgeBits bits(context, image.grid());
  classify(context, image, sigma, low, high, bits);
  fastseg::hysteresis(context, bits, edges);
}

std::vector<LoosePixel> canny_of_core(Context& context, const ImageView& window, double sigma,
                                      float low, float high, Box core, std::uint8_t* edges) {
  EdgeBits bits(context, window.grid());
  classify(context, window, sigma, low, high, bits);
  clear_outside(bits, core);
  fastseg::hysteresis(context, bits, nullptr);
  const Index bytes = ceil_div(bits.grid.columns, 8);
  for_each_row(bits.grid.box(), [&](Point start) {
    edges = std::copy_n(reinterpret_cast<std::uint8_t*>(&bits.strong[bits.word_of(start)]), bytes,
                        edges);
  });
  return find_loose_chains(context, bits, core);
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(canny);
FASTSEG_PROVIDE(canny_of_core);
