#include "cuts/histogram_model.hpp"

#include <algorithm>

#include "core/buffer.hpp"
#include "core/thread_pool.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN

void histogram_bins(Context& context, const ImageView& image, const float* lowest,
                    const float* widths, std::uint16_t* bins) {
  const Grid grid = image.grid();
  parallel_for(context, light_bands(grid), [&](Box box) {
    const Index count = box.extent().column, stride = round_up(count, kRowAlignment);
    const Buffer<float> values(image.channels() * stride);
    for_each_row(box, [&](Point start) {
      load_row(image, start, count, values.data(), stride, 0);
      for (Index c = 0; c < image.channels(); ++c) {
        std::uint16_t* __restrict out =
            bins + c / kChannelsPerHistogram * grid.size() + grid.index(start);
        const float *row = &values[c * stride], low = lowest[c], per_unit = 1 / widths[c];
        const int carry = c % kChannelsPerHistogram ? kBinsPerChannel : 0;
        for (Index x = 0; x < count; ++x) {
          const float bin =
              std::min(std::max(0.f, (row[x] - low) * per_unit), kBinsPerChannel - 1.f);
          out[x] = static_cast<std::uint16_t>(out[x] * carry + static_cast<int>(bin));
        }
      }
    });
  });
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(histogram_bins);
