#include "clustering/mean_shift_filter.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "filters/planar_image.hpp"

#include "clustering/calm_windows.hpp"

FASTSEG_SIMD_BEGIN
namespace {

// Points on a ball's surface stay inside it whatever the rounding.
constexpr float kSurface = 1 + 1e-5f;

constexpr int kAxes = 3;
// For missing pixels. It is out of every range, and unlike NaN a weight of 0 cancels it.
constexpr float kBeyondAll = 1e30f;
constexpr unsigned kAllSlots = (1u << kLanes) - 1;
using PerSlot = std::array<std::int32_t, kLanes>;

float radius2_of(const MeanShiftOptions& options) {
  return float(std::pow(options.spatial_radius, 2)) * kSurface;
}

// A vector's worth of windows.
struct Windows {
  explicit Windows(Index channels) : centers((kAxes + channels) * kLanes, 0.f) {}

  // Coordinates are the axes, in pixels from the window's own pixel, and then the channels.
  float* center(Index coordinate) const { return &centers[coordinate * kLanes]; }
  Point pixel(Index slot) const { return {pixels[0][slot], pixels[1][slot], pixels[2][slot]}; }

  const Buffer<float> centers;
  std::array<PerSlot, kAxes> pixels{};
  PerSlot iterations{};
};

// Lane by lane, the sums over a window's members: of their offsets from its centre in each
// coordinate, and then their count. They are written `stride` apart.
template <class Channels>
class MemberSums {
 public:
  MemberSums(Channels channels, float* out, Index stride)
      : channels_(channels), out_(out), stride_(stride) {
    for (Index c = 0; c < channels && !kFew; ++c) store(channel_sum(c), Floats{});
  }

  // The next candidates on a line. Those that `is_near` in space are members if they are in range.
  void add(auto difference, float range2, auto is_near) {
    Floats distance2 = difference(0) * difference(0);
    for_each_index(channels_, [&](auto c) {
      if (c > 0) distance2 = fma(difference(c), difference(c), distance2);
    });
    const Ints inside = is_near(distance2 <= range2);
    // Only AVX-512 has masked sums.
    const Floats weight = Floats(Ints(splat(1.f)) & inside);
    const auto plus = [&](Floats sum, Floats term) {
      return kLanes == 16 ? (inside ? sum + term : sum) : fma(weight, term, sum);
    };
    in_line_ = kLanes == 16 ? plus(in_line_, splat(1.f)) : in_line_ + weight;
    to_end_ += in_line_;
    for_each_index(channels_, [&](auto c) {
      if constexpr (kFew)
        few_[c] = plus(few_[c], difference(c));
      else
        store(channel_sum(c), plus(load(channel_sum(c)), difference(c)));
    });
  }

  // `end` is the offset, in pixels, of the candidate after the line's last.
  void end_line(float plane_offset, Floats across, float end) {
    count_ += in_line_;
    deep_ = fma(in_line_, splat(plane_offset), deep_);
    across_ = fma(in_line_, across, across_);
    along_ += fma(in_line_, splat(end), -to_end_);
    in_line_ = to_end_ = Floats{};
  }

  void write(int along_axis, float step) const {
    store(out_, deep_);
    store(out_ + along_axis * stride_, along_ * step);
    store(out_ + (kAxes - along_axis) * stride_, across_);
    if constexpr (kFew) for_each_index(channels_, [&](auto c) { store(channel_sum(c), few_[c]); });
    store(channel_sum(channels_), count_);
  }

 private:
  // With a constant number of channels, their sums stay in registers.
  static constexpr bool kFew = !std::is_integral_v<Channels>;
  float* channel_sum(Index c) const { return out_ + (kAxes + c) * stride_; }

  const Channels channels_;
  float* const out_;
  const Index stride_;
  Floats few_[4]{}, count_{}, deep_{}, along_{}, across_{};
  Floats in_line_{}, to_end_{};  // The line's members, and their steps to its end.
};

// Neighbouring pixels' windows start side by side, so they take their first step together, a lane
// each. Those that go on then move in a batch: each sums its own rows a vector at a time, the sums
// of all are reduced together, and one that arrives makes way for another.
template <class Channels>
class ModeSeeker {
 public:
  ModeSeeker(Context& context, const PlanarImage& image, Channels channels, Spacing spacing,
             const BallLines& ball, const MeanShiftOptions& options, float* modes)
      : image_(image),
        ball_(ball),
        channels_(channels),
        options_(options),
        modes_(modes),
        step_{float(spacing.plane), float(spacing.row), float(spacing.column)},
        radius2_(radius2_of(options)),
        range2_(float(std::clamp(std::pow(options.range_radius, 2), 1e-30, 1e37)) * kSurface),
        calm_(image, ball, range2_),
        fresh_(channels),
        moving_(channels),
        sums_((kAxes + channels + 1) * kLanes * kLanes, 0.f),
        window_rows_(2 * ball.reach.row + 3),
        rises2_(window_rows_ * kLanes),
        pacer_(context) {
    for (int axis = 0; axis < kAxes; ++axis) reach_[axis] = std::sqrt(radius2_) / step_[axis];
  }

  void run(Box box) {
    const Point last = image_.grid.box().end - Point{1, 1, 1};
    for_each_row(box, [&](Point p) {
      for (; p.column < box.end.column; p.column += kLanes) {
        const Index count = std::min(kLanes, box.end.column - p.column);
        pacer_.advance(std::ssize(ball_.lines) * channels_);
        const Point soon = lower(p + Point{0, ball_.reach.row + 2, 0}, last);
        for (Index c = 0; c < channels_; ++c)
          __builtin_prefetch(image_.at(soon) + c * image_.channel_stride + kLanes);
        const unsigned arrived =
            calm_.find_modes(p, fresh_.center(kAxes)) ? kAllSlots : take_first_step(p);
        const unsigned valid = less_bits(load(image_.at(p)), splat(kBeyondAll));
        // All are written, which is quicker than choosing. Those that move on are written again.
        float* __restrict modes = modes_ + image_.grid.index(p) * channels_;
        for (Index c = 0; c < channels_; ++c) {
          float outputs[kLanes];
          for (Index slot = 0; slot < kLanes; ++slot) {
            const float mode = fresh_.center(kAxes + c)[slot];
            outputs[slot] = mode < kBeyondAll ? output(mode) : 0;
          }
          for (Index slot = 0; slot < count; ++slot) modes[slot * channels_ + c] = outputs[slot];
        }
        for (unsigned left = valid & ~arrived & ((1u << count) - 1); left; left &= left - 1)
          join_batch(std::countr_zero(left));
      }
    });
    while (idle_ != kAllSlots) step_batch();
  }

 private:
  float* sums(Index quantity) const { return &sums_[quantity * kLanes * kLanes]; }
  float output(float value) const {
    return float(options_.output_offset + options_.output_scale * value);
  }

  void write_mode(Index slot) const {
    float* mode = modes_ + image_.grid.index(moving_.pixel(slot)) * channels_;
    for (Index c = 0; c < channels_; ++c) mode[c] = output(moving_.center(kAxes + c)[slot]);
  }

  // Of the pixels from `first` on. Returns the slots whose windows have arrived.
  [[gnu::flatten]] unsigned take_first_step(Point first) {
    const Index channel_stride = image_.channel_stride;
    fresh_.iterations.fill(0);
    fresh_.pixels[0].fill(std::int32_t(first.plane));
    fresh_.pixels[1].fill(std::int32_t(first.row));
    std::iota(fresh_.pixels[2].begin(), fresh_.pixels[2].end(), std::int32_t(first.column));
    std::fill_n(fresh_.center(0), kAxes * kLanes, 0.f);
    const float* own = image_.at(first);
    for (Index c = 0; c < channels_; ++c)
      store(fresh_.center(kAxes + c), load(own + c * channel_stride));

    MemberSums members(channels_, sums(0), kLanes * kLanes);
    for (const auto& [middle, half] : ball_.lines) {
      if (!image_.grid.box().contains(first + middle)) continue;
      const Index begin = std::max(-half, 1 - kLanes - first.column);
      const Index end = std::min(half + 1, image_.grid.columns - first.column);
      const float* values = own + image_.offset(middle);
      for (Index x = begin; x < end; ++x) {
        const auto difference = [&](Index c) {
          return load(values + x + c * channel_stride) - load(own + c * channel_stride);
        };
        members.add(difference, range2_, [](Ints in_range) { return in_range; });
      }
      members.end_line(float(middle.plane) * step_[0], splat(float(middle.row) * step_[1]),
                       float(end));
      pacer_.advance((end - begin) * channels_ / 4);
    }
    members.write(2, step_[2]);
    return shift(fresh_, [&](Index quantity) { return load(sums(quantity)); });
  }

  void join_batch(Index fresh_slot) {
    while (!idle_) step_batch();
    const int slot = std::countr_zero(idle_);
    idle_ &= idle_ - 1;
    moving_.iterations[slot] = fresh_.iterations[fresh_slot];
    for (int axis = 0; axis < kAxes; ++axis)
      moving_.pixels[axis][slot] = fresh_.pixels[axis][fresh_slot];
    for (Index c = 0; c < kAxes + channels_; ++c)
      moving_.center(c)[slot] = fresh_.center(c)[fresh_slot];
  }

  [[gnu::flatten, gnu::noinline]] void step_batch() {
    // Each window's bounding box within the image, as offsets from its pixel.
    const Index sizes[] = {image_.grid.planes, image_.grid.rows, image_.grid.columns};
    for (int axis = 0; axis < kAxes; ++axis) {
      const Floats middle = load(moving_.center(axis));
      const Ints pixel = load(moving_.pixels[axis].data());
      store(first_[axis].data(), max(-floor(reach_[axis] - middle), -pixel));
      store(last_[axis].data(),
            min(floor(middle + reach_[axis]), std::int32_t(sizes[axis] - 1) - pixel));
    }
    for (Index i = 0; i < window_rows_; ++i) {
      const Floats row = to_floats(load(first_[1].data()) + std::int32_t(i));
      const Floats rise = (row - load(moving_.center(1))) * step_[1];
      store(&rises2_[i * kLanes], rise * rise);
    }
    for (unsigned busy = ~idle_ & kAllSlots; busy; busy &= busy - 1) {
      sum_window(std::countr_zero(busy));
      pacer_.advance(ball_.size * channels_ / 64 + 1);
    }
    const unsigned arrived =
        shift(moving_, [&](Index quantity) { return sum_each(sums(quantity)); }) & ~idle_;
    for (unsigned left = arrived; left; left &= left - 1) write_mode(std::countr_zero(left));
    idle_ |= arrived;
  }

  void sum_window(Index slot) {
    const Point pixel = moving_.pixel(slot);
    const float z = moving_.center(0)[slot], y = moving_.center(1)[slot],
                x = moving_.center(2)[slot];
    const Index channel_stride = image_.channel_stride, row_stride = image_.row_stride;
    MemberSums members(channels_, sums(0) + slot * kLanes, kLanes * kLanes);
    for (Index plane = first_[0][slot]; plane <= last_[0][slot]; ++plane) {
      const float dz = (float(plane) - z) * step_[0];
      for (Index column = first_[2][slot]; column <= last_[2][slot]; column += kLanes) {
        const Floats dx = (lane_numbers() + (float(column) - x)) * step_[2];
        const Floats spare = fma(-dx, dx, splat(radius2_ - dz * dz));
        Index row = first_[1][slot], last_row = last_[1][slot];
        const float gap = std::max(dx[0], 0.f), away2 = gap * gap + dz * dz;
        if (8 * away2 > radius2_) {  // Far from the centre, fewer rows count.
          const float reach = std::sqrt(std::max(radius2_ - away2, 0.f)) / step_[1];
          row = std::max(row, Index(std::ceil(y - reach)));
          last_row = std::min(last_row, Index(std::floor(y + reach)));
        }
        const float* values = image_.at(pixel + Point{plane, row, column});
        const float* rise2 = &rises2_[(row - first_[1][slot]) * kLanes + slot];
        for (; row <= last_row; ++row, values += row_stride, rise2 += kLanes) {
          const auto difference = [&](Index c) {
            return load(values + c * channel_stride) - moving_.center(kAxes + c)[slot];
          };
          members.add(difference, range2_,
                      [&](Ints in_range) { return in_range & (*rise2 <= spare); });
        }
        members.end_line(dz, dx, float(row) - y);
      }
    }
    members.write(1, step_[1]);
  }

  // Moves the windows by total(coordinate) over total(count). Returns the slots that have arrived.
  unsigned shift(Windows& windows, auto total) const {
    const Floats count = max(total(kAxes + channels_), splat(1.f));
    Floats moved{}, changed{}, strayed{};
    for (int axis = image_.grid.planes > 1 ? 0 : 1; axis < kAxes; ++axis) {
      const Floats step = total(axis) / count;
      const Floats position = load(windows.center(axis)) + step / step_[axis];
      store(windows.center(axis), position);
      moved = fma(step, step, moved);
      strayed = fma(position * step_[axis], position * step_[axis], strayed);
    }
    for (Index c = kAxes; c < kAxes + channels_; ++c) {
      const Floats step = total(c) / count;
      store(windows.center(c), load(windows.center(c)) + step);
      changed = fma(step, step, changed);
    }
    const Ints iterations = load(windows.iterations.data()) + 1;
    store(windows.iterations.data(), iterations);
    // Below 1e-5 radii, a shift is only rounding.
    const auto tolerance2 = float(std::pow(std::max(options_.tolerance, 1e-5), 2));
    return less_bits(moved / radius2_ + changed / range2_, splat(tolerance2)) |
           less_bits(splat(kTether * kTether * radius2_), strayed) |
           less_bits(splat(options_.max_iterations - 1), iterations);
  }

  const PlanarImage& image_;
  const BallLines& ball_;
  const Channels channels_;
  const MeanShiftOptions options_;
  float* const modes_;
  const std::array<float, kAxes> step_;
  const float radius2_, range2_;
  std::array<float, kAxes> reach_;
  const CalmWindows calm_;
  Windows fresh_, moving_;
  unsigned idle_ = kAllSlots;
  const Buffer<float> sums_;
  const Index window_rows_;     // At most.
  const Buffer<float> rises2_;  // For each row of each moving window, its squared offset.
  std::array<PerSlot, kAxes> first_, last_;
  Pacer pacer_;
};

}  // namespace

void mean_shift_filter(Context& context, const ImageView& image, const MeanShiftOptions& options,
                       float* modes) {
  // The image is loaded a slab at a time, with all that the slab's windows can reach.
  const Grid grid = image.grid();
  const Point halo{mean_shift_reach(options.spatial_radius / image.spacing.plane),
                   mean_shift_reach(options.spatial_radius / image.spacing.row), 0};
  const Tiling slabs{
      grid,
      {8 * halo.plane, grid.planes > 1 ? grid.rows : round_up(8 * halo.row, 192), grid.columns}};
  // Narrow tiles keep the rows that neighbouring windows share in the first-level cache.
  const Point tile_extent = grid.planes > 1 ? Point{4, 16, 32} : Point{1, 32, 96};
  const BallLines ball(grid, image.spacing, radius2_of(options));
  for (Index i = 0; i < slabs.size(); ++i) {
    const Box slab = slabs[i];
    const PlanarImage planar(context, image, slab.grown(halo) & grid.box(), kBeyondAll);
    with_constant<1, 2, 3, 4>(image.channels(), [&](auto channels) {
      parallel_for(context, Tiling{Grid::of(slab.extent()), tile_extent}, [&](Box tile) {
        ModeSeeker(context, planar, channels, image.spacing, ball, options, modes)
            .run(tile.shifted(slab.begin));
      });
    });
  }
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(mean_shift_filter);
