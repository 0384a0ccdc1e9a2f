// An image's values as weighted points, in blocks of points that lie close together.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/buffer.hpp"
#include "core/thread_pool.hpp"
#include "filters/row_loader.hpp"

namespace fastseg {

inline constexpr Index kBlock = 64;

// A block is a row of kBlock floats for each channel, and then one of weights. The last block is
// filled up with weightless copies of the last point.
class PointSet {
 public:
  PointSet(Index point_count, Index channel_count)
      : size(point_count),
        channels(channel_count),
        blocks(ceil_div(size, kBlock)),
        values_(blocks * (channels + 1) * kBlock),
        boxes_(blocks * 2 * channels) {}

  float* values(Index block) const { return &values_[block * (channels + 1) * kBlock]; }
  float* weights(Index block) const { return values(block) + channels * kBlock; }
  // The least of each channel in the block, and then the greatest.
  float* box(Index block) const { return &boxes_[block * 2 * channels]; }
  // The channel after the last is the weight.
  float& at(Index point, Index channel) const {
    const auto place = static_cast<std::size_t>(point);
    return values(place / kBlock)[channel * kBlock + place % kBlock];
  }

  const Index size, channels, blocks;

 private:
  const Buffer<float> values_, boxes_;
};

// The values origin + step * level, for the levels below 2**bits. With 0 bits there is none.
struct Lattice {
  double origin, step;
  int bits;
};
inline constexpr int kLatticeBits = 24;  // The most, over all channels together.

// Equal pixels become one point if all lie on the lattice and `weights` is null. Writes the number
// of each pixel's point to `places`, and -1 outside the mask.
inline Kernel<std::unique_ptr<PointSet>(Context&, const ImageView& image, const float* weights,
                                        Lattice lattice, std::int32_t* places)>
    collect_points;

// Replaces each of the `places` that is not negative by its point's label.
inline Kernel<void(Context&, const std::int32_t* labels, std::int32_t* places, Index count)>
    spread_labels;

// The total weight, the weighted mean of each channel, and then their variances.
inline Kernel<std::vector<double>(Context&, const PointSet& points)> point_moments;

// Adds up the `width` sums that add(first block, end block, sums) adds to, in an order that does
// not depend on the threads.
template <class Add>
std::vector<double> sum_over_blocks(Context& context, const PointSet& points, Index width,
                                    Add&& add) {
  const Index most = std::clamp<Index>((1 << 20) / width, 4, 128);
  const Index tasks = std::clamp<Index>(points.blocks * points.channels / 256, 1, most);
  const Index stride = round_up(width, 8) + 8;  // No two tasks share a cache line.
  std::vector<double> sums(tasks * stride);
  parallel_for(context, tasks, [&](Index task) {
    add(points.blocks * task / tasks, points.blocks * (task + 1) / tasks, &sums[task * stride]);
  });
  for (Index task = 1; task < tasks; ++task)
    for (Index i = 0; i < width; ++i) sums[i] += sums[task * stride + i];
  sums.resize(width);
  return sums;
}

// Calls visit(values, flat index of the first pixel, count) for runs of the box's pixels, with the
// values laid out as a block's. They are kMissing outside the mask and beyond the count.
template <class Visit>
void for_each_pixel_block(const ImageView& image, Box box, Visit&& visit) {
  const Buffer<float> values(image.channels() * kBlock);
  for_each_row(box, [&](Point p) {
    for (; p.column < box.end.column; p.column += kBlock) {
      const Index count = std::min(kBlock, box.end.column - p.column);
      load_row(image, p, count, values.data(), kBlock, kMissing);
      for (Index c = 0; c < image.channels() && count < kBlock; ++c)
        std::fill_n(&values[c * kBlock + count], kBlock - count, kMissing);
      visit(values.data(), image.grid().index(p), count);
    }
  });
}

}  // namespace fastseg
