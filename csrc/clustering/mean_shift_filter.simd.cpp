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
// reduced together, and the windows shift as one vector. One that arrives makes way for a new pixel.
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
    const Index window_work = Index(std::min<float>(2 * reach_[0] + 1, image_.grid.planes) *
                                    (2 * reach_[1] + 1) * (reach_[2] / 32 + 1) * channels_ / 16 + 1);
    unsigned idle = kAllSlots;
    const auto iterate = [&] {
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
  float* mode_of(Point p) const { return modes_ + image_.grid.index(p) * channels_; }

  void start_window(Index slot, Point p) {
    pixels_[slot] = p;
    iterations_[slot] = 0;
    for (int axis = 0; axis < kAxes; ++axis) center(axis)[slot] = 0;
    for (Index c = 0; c < channels_; ++c)
      center(kAxes + c)[slot] = image_.at(p)[c * image_.channel_stride];
  }

  void write_mode(Index slot) const {
    float* mode = mode_of(pixels_[slot]);
    for (Index c = 0; c < channels_; ++c)
      mode[c] = float(options_.output_offset + options_.output_scale * center(kAxes + c)[slot]);
  }

  struct Span {
    Index first, last;
  };
  // The offsets from `pixel` that lie within `reach` of `middle`, and in the image.
  static Span span(float middle, float reach, Index pixel, Index size) {
    return {std::max(Index(std::ceil(middle - reach)), -pixel),
            std::min(Index(std::floor(middle + reach)), size - 1 - pixel)};
  }

  [[gnu::flatten]] void sum_window(Index slot) const {
    const Point p = pixels_[slot];
    const Grid grid = image_.grid;
    const float z = center(0)[slot], y = center(1)[slot], x = center(2)[slot];
    const Span planes = grid.planes > 1 ? span(z, reach_[0], p.plane, grid.planes) : Span{0, 0};
    const Span columns = span(x, reach_[2], p.column, grid.columns);
    const Index channel_stride = image_.channel_stride, row_stride = image_.row_stride;

    // With a constant number of channels, their sums stay in registers.
    constexpr bool kFew = !std::is_integral_v<Channels>;
    Floats few_sums[4]{}, count{}, sum_z{}, sum_y{}, sum_x{};
    for (Index c = 0; c < channels_ && !kFew; ++c) store(sums(kAxes + c, slot), Floats{});

    for (Index plane = planes.first; plane <= planes.last; ++plane) {
      const float dz = (float(plane) - z) * step_[0], room = radius2_ - dz * dz;
      for (Index column = columns.first; column <= columns.last; column += kLanes) {
        const Floats dx = (lane_numbers() + (float(column) - x)) * step_[2];
        const Floats outside_x = fma(dx, dx, splat(-room));
        // Right of the centre, and in a volume's outer planes, the disc has fewer rows.
        const float spare = dx[0] > 0 ? -outside_x[0] : room;
        const float reach = spare == radius2_ ? reach_[1] : std::sqrt(std::max(spare, 0.f)) / step_[1];
        const Span rows = span(y, reach, p.row, grid.rows);
        const float* values = image_.at(p + Point{plane, rows.first, column});
        Floats dy = splat((float(rows.first) - y) * step_[1]), members{};
        for (Index row = rows.first; row <= rows.last; ++row, values += row_stride, dy += step_[1]) {
          const auto difference = [&](Index c) {
            return load(values + c * channel_stride) - center(kAxes + c)[slot];
          };
          Floats outside_range = splat(-range2_);
          for (Index c = 0; c < channels_; ++c)
            outside_range = fma(difference(c), difference(c), outside_range);
          const Ints inside = max(fma(dy, dy, outside_x), outside_range) <= 0;
          members = inside ? members + 1 : members;
          sum_y = inside ? sum_y + dy : sum_y;
          for (Index c = 0; c < channels_; ++c) {
            Floats sum = kFew ? few_sums[c] : load(sums(kAxes + c, slot));
            sum = inside ? sum + difference(c) : sum;
            if constexpr (kFew) few_sums[c] = sum;
            else store(sums(kAxes + c, slot), sum);
          }
        }
        count += members;
        sum_x = fma(members, dx, sum_x);
        sum_z = fma(members, splat(dz), sum_z);
      }
    }
    store(sums(0, slot), sum_z);
    store(sums(1, slot), sum_y);
    store(sums(2, slot), sum_x);
    for (Index c = 0; c < channels_ && kFew; ++c) store(sums(kAxes + c, slot), few_sums[c]);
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
  std::array<Point, kLanes> pixels_;
  std::array<std::int32_t, kLanes> iterations_{};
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
