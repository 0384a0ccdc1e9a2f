// A shortcut for mean shift in the smooth parts of a picture.
//
// Where all of a pixel's surroundings are in range both of its value and of their mean, its window
// steps to that mean, keeps its members, and so has arrived. That needs no test of each member, and
// neighbouring pixels can share their sums.
#pragma once

#include <numeric>
#include <vector>

#include "clustering/ball_lines.hpp"
#include "core/buffer.hpp"
#include "filters/planar_image.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN

class CalmWindows {
 public:
  CalmWindows(const PlanarImage& image, const BallLines& ball, float range2)
      : image_(image),
        ball_(ball),
        range2_(range2),
        span_(round_up(kLanes + 2 * ball.reach.column, kLanes)),
        column_sums_((ball.reach.column + 1) * span_),
        reaching_(ball.reach.column + 1) {
    for (const auto& [middle, half] : ball.lines) {
      offsets_.push_back(image.offset(middle));
      ++reaching_[half];
    }
    std::partial_sum(reaching_.rbegin(), reaching_.rend(), reaching_.rbegin());
  }

  // Whether the pixels from `first` on are all calm. If so, `modes` has a vector for each channel.
  bool find_modes(Point first, float* modes) const {
    const Box reached = Box{first, first + Point{1, 1, kLanes}}.grown(ball_.reach);
    if ((reached & image_.grid.box()).extent() != reached.extent()) return false;
    Floats from_own{}, from_mean{};  // The squared distances to the values' farthest corner.
    for (Index c = 0; c < image_.channels; ++c) {
      const float* own = image_.at(first) + c * image_.channel_stride;
      const Bounds bounds = sum_columns(own);
      from_own += bounds.farthest2(load(own));
      if (less_bits(splat(range2_), from_own)) return false;
      const Floats mean = *own + sum_across() / float(ball_.size);
      from_mean += bounds.farthest2(mean);
      store(modes + c * kLanes, mean);
    }
    return !less_bits(splat(range2_), from_mean);
  }

 private:
  struct Bounds {
    float least, greatest;

    Floats farthest2(Floats from) const {
      const Floats distance = max(from - least, greatest - from);
      return distance * distance;
    }
  };

  // For each distance from the middle, sums the lines that reach it, relative to `*own`.
  Bounds sum_columns(const float* own) const {
    const Index reach = ball_.reach.column;
    const Floats origin = splat(*own);
    Floats least = origin, greatest = origin;
    for (Index x = 0; x < span_; x += kLanes) {
      const float* column = own + x - reach;
      float* out = &column_sums_[x];
      Floats sum{};
      for (Index distance = reach, line = 0; distance >= 0; --distance) {
        for (const Index end = reaching_[distance]; line < end; ++line) {
          const Floats values = load(column + offsets_[line]);
          least = min(least, values), greatest = max(greatest, values);
          sum += values - origin;
        }
        store(out + distance * span_, sum);
      }
    }
    return {least_of(least), greatest_of(greatest)};
  }

  Floats sum_across() const {
    const float* middle = &column_sums_[ball_.reach.column];
    Floats sum = load(middle);
    for (Index distance = 1; distance <= ball_.reach.column; ++distance)
      sum += load(middle + distance * (span_ - 1)) + load(middle + distance * (span_ + 1));
    return sum;
  }

  const PlanarImage& image_;
  const BallLines& ball_;
  const float range2_;
  const Index span_;  // The columns that a vector's windows cover, in whole vectors.
  const Buffer<float> column_sums_;
  std::vector<Index> offsets_;   // Of the lines' middles.
  std::vector<Index> reaching_;  // How many lines reach each distance from the middle.
};

FASTSEG_SIMD_END
