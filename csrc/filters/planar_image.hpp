// Whole rows of an image as the loader's floats, for kernels that read each pixel many times.
#pragma once

#include <algorithm>

#include "core/buffer.hpp"
#include "core/thread_pool.hpp"
#include "filters/row_loader.hpp"

namespace fastseg {

// Pixels outside the mask, and a vector's worth on either side of each row, are `missing`.
class PlanarImage {
 public:
  PlanarImage(Context& context, const ImageView& image, Box rows, float missing = kMissing)
      : grid(image.grid()),
        channels(image.channels()),
        // An odd number of cache lines keeps a window's rows out of each other's cache sets.
        channel_stride(round_up(grid.columns + 2 * kRowAlignment, kRowAlignment) | kRowAlignment),
        row_stride(channel_stride * (channels | 1)),
        first_(rows.begin),
        held_(Grid::of(rows.extent())),
        values_(held_.planes * held_.rows * row_stride) {
    parallel_for(context, light_bands(held_), [&](Box band) {
      const Box box = band.shifted(first_);
      for_each_row(box, [&](Point start) {
        load_row(image, start, box.extent().column, at(start), channel_stride, missing);
        for (Index c = 0; c < channels; ++c) {
          float* row = at({start.plane, start.row, 0}) + c * channel_stride;
          if (start.column == 0) std::fill_n(row - kRowAlignment, kRowAlignment, missing);
          if (box.end.column == grid.columns)
            std::fill_n(row + grid.columns, kRowAlignment, missing);
        }
      });
    });
  }

  // How far apart, in floats, two pixels with this offset are.
  Index offset(Point p) const { return (p.plane * held_.rows + p.row) * row_stride + p.column; }

  // The pixel's first channel.
  float* at(Point p) const { return &values_[kRowAlignment + offset(p - first_)]; }

  const Grid grid;  // Of the whole image.
  const Index channels, channel_stride, row_stride;

 private:
  const Point first_;
  const Grid held_;
  const Buffer<float> values_;
};

}  // namespace fastseg
