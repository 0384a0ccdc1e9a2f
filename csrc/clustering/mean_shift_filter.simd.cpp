#include "clustering/mean_shift_filter.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "filters/planar_image.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN
namespace {

// Points on a ball's surface stay inside it whatever the rounding.
constexpr float kSurface = 1 + 1e-5f;
// A window stops rather than stray further from its pixel than this many spatial radii.
constexpr float kTether = 4;

// Moves kLanes windows in step. Each sums its own rows a vector at a time; the sums of all are then
// reduced together, and the windows shift as one vector. One that arrives makes way for a new
// pixel.
template <class Channels>
class WindowBatch {
 public:
  WindowBatch(const PlanarImage& image, Channels channels, Spacing spacing,
              const MeanShiftOptions& options, float* modes)
      : image_(image),
        channels_(channels),
        options_(options),
        modes_(modes),
        step_{float(spacing.plane), float(spacing.row), float(spacing.column)},
        radius2_(float(std::pow(options.spatial_radius, 2)) * kSurface),
        range2_(float(std::clamp(std::pow(options.range_radius, 2), 1e-30, 1e37)) * kSurface),
        centers_((kAxes + channels) * kLanes, 0.f),
        sums_((kAxes + channels + 1) * kLanes * kLanes, 0.f) {
    for (int axis = 0; axis < kAxes; ++axis) reach_[axis] = std::sqrt(radius2_) / step_[axis];
  }

  void run(Context& context, Box box) {
    Pacer pacer(context);
    const Index window_work =
        Index(std::min<float>(2 * reach_[0] + 1, image_.grid.planes) * (2 * reach_[1] + 1) *
                  (reach_[2] / 32 + 1) * channels_ / 16 +
              1);
    unsigned idle = kAllSlots;
    const auto iterate = [&] {
      bound_windows();
      for (unsigned busy = ~idle & kAllSlots; busy; busy &= busy - 1) {
        sum_window(std::countr_zero(busy));
        pacer.advance(window_work);
      }
      const unsigned arrived = shift_windows() & ~idle;
      for (unsigned left = arrived; left; left &= left - 1) write_mode(std::countr_zero(left));
      idle |= arrived;
    };
    for_each_point(box, [&](Point p) {
      if (std::isnan(*image_.at(p))) return void(std::fill_n(mode_of(p), channels_, 0.f));
      while (!idle) iterate();
      start_window(std::countr_zero(idle), p);
      idle &= idle - 1;
    });
    while (idle != kAllSlots) iterate();
  }

 private:
  static constexpr int kAxes = 3;
  static constexpr unsigned kAllSlots = (1u << kLanes) - 1;

  // Coordinates are the axes, in pixels from the window's own pixel, and then the channels.
  float* center(Index coordinate) const { return &centers_[coordinate * kLanes]; }
  // The sums of offsets from the centre in each coordinate, and then the count.
  float* sums(Index quantity, Index slot = 0) const {
    return &sums_[(quantity * kLanes + slot) * kLanes];
  }
  Point pixel_in(Index slot) const {
    return {pixels_[0][slot], pixels_[1][slot], pixels_[2][slot]};
  }
  float* mode_of(Point p) const { return modes_ + image_.grid.index(p) * channels_; }

  void start_window(Index slot, Point p) {
    pixels_[0][slot] = std::int32_t(p.plane);
    pixels_[1][slot] = std::int32_t(p.row);
    pixels_[2][slot] = std::int32_t(p.column);
    iterations_[slot] = 0;
    for (int axis = 0; axis < kAxes; ++axis) center(axis)[slot] = 0;
    for (Index c = 0; c < channels_; ++c)
      center(kAxes + c)[slot] = image_.at(p)[c * image_.channel_stride];
  }

  void write_mode(Index slot) const {
    float* mode = mode_of(pixel_in(slot));
    for (Index c = 0; c < channels_; ++c)
      mode[c] = float(options_.output_offset + options_.output_scale * center(kAxes + c)[slot]);
  }

  // Each window's bounding box within the image, as offsets from its pixel.
  void bound_windows() {
    const Index sizes[] = {image_.grid.planes, image_.grid.rows, image_.grid.columns};
    for (int axis = 0; axis < kAxes; ++axis) {
      const Floats middle = load(center(axis));
      const Ints pixel = load(pixels_[axis].data());
      store(first_[axis].data(), max(-floor(reach_[axis] - middle), -pixel));
      store(last_[axis].data(),
            min(floor(middle + reach_[axis]), std::int32_t(sizes[axis] - 1) - pixel));
    }
  }

  [[gnu::flatten]] void sum_window(Index slot) const {
    const Point pixel = pixel_in(slot);
    const float z = center(0)[slot], y = center(1)[slot], x = center(2)[slot];
    const Index channel_stride = image_.channel_stride, row_stride = image_.row_stride;

    // With a constant number of channels, their sums stay in registers.
    constexpr bool kFew = !std::is_integral_v<Channels>;
    Floats few_sums[4]{}, count{}, sum_z{}, sum_y{}, sum_x{};
    for (Index c = 0; c < channels_ && !kFew; ++c) store(sums(kAxes + c, slot), Floats{});

    for (Index plane = first_[0][slot]; plane <= last_[0][slot]; ++plane) {
      const float dz = (float(plane) - z) * step_[0];
      for (Index column = first_[2][slot]; column <= last_[2][slot]; column += kLanes) {
        const Floats dx = (lane_numbers() + (float(column) - x)) * step_[2];
        const Floats outside_x = fma(dx, dx, splat(dz * dz - radius2_));
        Index row = first_[1][slot], last_row = last_[1][slot];
        if (column > first_[2][slot] || plane != 0) {  // Away from the centre, fewer rows count.
          const float spare = dx[0] > 0 ? -outside_x[0] : radius2_ - dz * dz;
          const float reach = std::sqrt(std::max(spare, 0.f)) / step_[1];
          row = std::max(row, Index(std::ceil(y - reach)));
          last_row = std::min(last_row, Index(std::floor(y + reach)));
        }
        const float* values = image_.at(pixel + Point{plane, row, column});
        Floats dy = splat((float(row) - y) * step_[1]), members{};
        for (; row <= last_row; ++row, values += row_stride, dy += step_[1]) {
          const auto difference = [&](Index c) {
            return load(values + c * channel_stride) - center(kAxes + c)[slot];
          };
          Floats outside_range = splat(-range2_);
          for_each_index(channels_, [&](auto c) {
            outside_range = fma(difference(c), difference(c), outside_range);
          });
          const Ints inside = max(fma(dy, dy, outside_x), outside_range) <= 0;
          const auto add = [&](Floats sum, Floats term) { return inside ? sum + term : sum; };
          members = add(members, splat(1.f));
          sum_y = add(sum_y, dy);
          for_each_index(channels_, [&](auto c) {
            float* many_sums = sums(kAxes + c, slot);
            if constexpr (kFew)
              few_sums[c] = add(few_sums[c], difference(c));
            else
              store(many_sums, add(load(many_sums), difference(c)));
          });
        }
        count += members;
        sum_x = fma(members, dx, sum_x);
        sum_z = fma(members, splat(dz), sum_z);
      }
    }
    store(sums(0, slot), sum_z);
    store(sums(1, slot), sum_y);
    store(sums(2, slot), sum_x);
    if constexpr (kFew)
      for_each_index(channels_, [&](auto c) { store(sums(kAxes + c, slot), few_sums[c]); });
    store(sums(kAxes + channels_, slot), count);
  }

  // Returns the slots whose windows have arrived.
  unsigned shift_windows() {
    const Floats count = max(sum_each(sums(kAxes + channels_)), splat(1.f));
    Floats moved{}, changed{}, strayed{};
    for (int axis = image_.grid.planes > 1 ? 0 : 1; axis < kAxes; ++axis) {
      const Floats shift = sum_each(sums(axis)) / count;
      const Floats position = load(center(axis)) + shift / step_[axis];
      store(center(axis), position);
      moved = fma(shift, shift, moved);
      strayed = fma(position * step_[axis], position * step_[axis], strayed);
    }
    for (Index c = kAxes; c < kAxes + channels_; ++c) {
      const Floats shift = sum_each(sums(c)) / count;
      store(center(c), load(center(c)) + shift);
      changed = fma(shift, shift, changed);
    }
    const Ints iterations = load(iterations_.data()) + 1;
    store(iterations_.data(), iterations);
    // Below 1e-5 radii, a shift is only rounding.
    const auto tolerance2 = float(std::pow(std::max(options_.tolerance, 1e-5), 2));
    return less_bits(moved / radius2_ + changed / range2_, splat(tolerance2)) |
           less_bits(splat(kTether * kTether * radius2_), strayed) |
           less_bits(splat(options_.max_iterations - 1), iterations);
  }

  const PlanarImage& image_;
  const Channels channels_;
  const MeanShiftOptions options_;
  float* const modes_;
  const std::array<float, kAxes> step_;
  const float radius2_, range2_;
  std::array<float, kAxes> reach_;
  const Buffer<float> centers_, sums_;
  using PerSlot = std::array<std::int32_t, kLanes>;
  std::array<PerSlot, kAxes> pixels_{}, first_, last_;
  PerSlot iterations_{};
};

}  // namespace

void mean_shift_filter(Context& context, const ImageView& image, const MeanShiftOptions& options,
                       float* modes) {
  const PlanarImage planar(context, image);
  // Narrow tiles keep the rows that neighbouring windows share in the first-level cache.
  const Tiling tiling{image.grid(), image.grid().planes > 1 ? Point{4, 16, 32} : Point{1, 32, 96}};
  with_constant<1, 2, 3, 4>(image.channels(), [&](auto channels) {
    parallel_for(context, tiling, [&](Box tile) {
      WindowBatch(planar, channels, image.spacing, options, modes).run(context, tile);
    });
  });
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(mean_shift_filter);
