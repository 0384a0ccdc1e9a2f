#include "clustering/slic.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "clustering/seed_layout.hpp"
#include "core/groups.hpp"
#include "filters/planar_image.hpp"
#include "labels/fragments.hpp"

#include "clustering/blocks.hpp"

FASTSEG_SIMD_BEGIN
namespace {

using Triple = std::array<float, 3>;  // Plane, row and column.

// The pixels at `first` and at whole multiples of `step` from it.
struct Sampling {
  Point first{}, step{1, 1, 1};

  // About `kept` pixels to a cell's side. Columns are dear to leave out, since rows fill vectors.
  static Sampling of(const SeedLayout& layout, const ArrayView& mask) {
    const auto every = [&](int axis, double kept) {
      return std::max<Index>(1, Index(layout.cell[axis] / kept));
    };
    const Point step{every(0, 4), every(1, 4), every(2, 8)};
    if (mask && !is_solid(mask, step)) return {};
    return {{step.plane / 2, step.row / 2, step.column / 2}, step};
  }

  // Whether few of the valid pixels lie in parts so thin that the steps may pass over them.
  static bool is_solid(const ArrayView& mask, Point step) {
    Index valid = 0, deep = 0;
    const auto has = [&](Point p) { return !mask.grid.box().contains(p) || *mask.at(p); };
    for_each_row(mask.grid.box(), [&](Point p) {
      for (p.column = (p.plane + p.row) % 16; p.column < mask.grid.columns; p.column += 16) {
        if (!*mask.at(p)) continue;
        const auto spans = [&](Point along) { return has(p + along) || has(p - along); };
        ++valid, deep += spans({step.plane / 2, 0, 0}) && spans({0, step.row / 2, 0}) &&
                         spans({0, 0, step.column / 2});
      }
    });
    return 10 * deep >= 9 * valid;
  }

  ArrayView apply(ArrayView array) const {
    if (!array) return array;
    const Point rest = array.grid.box().end - first;
    array.data = array.at(first);
    array.grid = {ceil_div(rest.plane, step.plane), ceil_div(rest.row, step.row),
                  ceil_div(rest.column, step.column)};
    array.strides = array.strides * step;
    return array;
  }
};

Triple as_triple(Point p) { return {float(p.plane), float(p.row), float(p.column)}; }

// The clusters, with their positions in the pixels of one grid. A pixel joins the nearest of the
// centres that are at most `reach` from it on each axis. The distance is the sum of the channels'
// absolute differences, which follows edges better than their squares do, plus the compactness
// times the square of the distance in cells.
class Clusters {
 public:
  Clusters(const SeedLayout& layout, const ImageView& image, double compactness)
      : positions_(layout.positions),
        channels_(image.channels()),
        // One more row, for the pixels that no centre reaches.
        means_((positions_.size() + 1) * channels_) {
    const double steps[] = {image.spacing.plane, image.spacing.row, image.spacing.column};
    for (int axis = 0; axis < 3; ++axis) {
      reach_[axis] = float(std::max(layout.cell[axis], 1.5));
      weights_[axis] =
          float(std::clamp(std::sqrt(compactness) * steps[axis] / layout.side, 1e-15, 1e15));
    }
  }

  std::int32_t count() const { return std::int32_t(positions_.size()); }
  const float* means() const { return means_.data(); }

  // To the grid on which position p is at (p - first) / step.
  void change_grid(Triple first, Triple step) {
    for (int axis = 0; axis < 3; ++axis) {
      for (Triple& position : positions_)
        position[axis] = (position[axis] - first[axis]) / step[axis];
      reach_[axis] /= step[axis], weights_[axis] *= step[axis];
    }
  }

  // Returns false instead if the windows would then cover the grid too many times over.
  bool widen() {
    const Triple sides = as_triple(grid_.box().end);
    double covers = count();
    for (int axis = 0; axis < 3; ++axis) covers *= std::min(1.f, 3 * reach_[axis] / sides[axis]);
    if (covers > 64 || covers == count()) return false;
    for (float& reach : reach_) reach *= 1.5f;
    return true;
  }

  // Files the centres under their lines, for `assign`.
  void file(Grid grid) {
    grid_ = grid;
    const auto line_of = [&](const Triple& position) {
      return std::clamp<Index>(Index(position[0]), 0, grid.planes - 1) * grid.rows +
             std::clamp<Index>(Index(position[1]), 0, grid.rows - 1);
    };
    by_line_ = Members(grid.planes * grid.rows, [&](auto add) {
      for (std::int32_t j = 0; j < count(); ++j) add(line_of(positions_[j]), j);
    });
  }

  // Labels the pixels of `box`, which lies in one plane and starts at a whole vector. `labels`
  // points at its first, and has room for whole vectors. With 0 channels only position counts.
  [[gnu::flatten]] void assign(const PlanarImage& image, Box box, auto channels,
                               std::int32_t* labels, Index stride, float* distances) const {
    const Index width = round_up(box.extent().column, kLanes);
    for (Index y = 0; y < box.extent().row; ++y) {
      const float* values = image.at(box.begin + Point{0, y, 0});
      for (Index x = 0; x < width; x += kLanes) {
        const Ints valid = load(values + x) == load(values + x);
        store(labels + y * stride + x, valid ? splat(count()) : splat(-1));
        store(distances + y * width + x, valid ? splat(kFar) : Floats{});
      }
    }
    for_each_center_near(box, [&](std::int32_t j) {
      const Box window = window_of(j) & box;
      if (window.empty()) return;
      const auto [z, y, x] = positions_[j];
      const float dz = (float(box.begin.plane) - z) * weights_[0];
      const Index first = window.begin.column / kLanes * kLanes;
      for (Index column = first; column < window.end.column; column += kLanes) {
        const Floats offset = lane_numbers() + (float(column) - x), dx = offset * weights_[2];
        const Floats across = abs(offset) <= reach_[2] ? fma(dx, dx, splat(dz * dz)) : splat(kFar);
        const Point start{box.begin.plane, window.begin.row, column}, inside = start - box.begin;
        const float* __restrict values = image.at(start);
        const float* __restrict mean = &means_[j * channels_];
        float* __restrict least = distances + inside.row * width + inside.column;
        std::int32_t* __restrict label = labels + inside.row * stride + inside.column;
        Floats dy = splat((float(start.row) - y) * weights_[1]);
        const float rise = weights_[1];
        const Index channel_stride = image.channel_stride, row_stride = image.row_stride;
        for (Index rows = window.extent().row; rows > 0; --rows) {
          Floats sum = fma(dy, dy, across);
          for_each_index(channels,
                         [&](auto c) { sum += abs(load(values + c * channel_stride) - mean[c]); });
          const Floats before = load(least);
          store(label, sum < before ? splat(j) : load(label));
          store(least, min(sum, before));
          values += row_stride, least += width, label += stride, dy += rise;
        }
      }
    });
  }

  // Moves a centre to the mean of its pixels. `labels` has `stride` of them to a line.
  [[gnu::flatten]] void update(std::int32_t j, const PlanarImage& image, auto channels,
                               const std::int32_t* labels, Index stride) {
    constexpr Index kAtOnce = 3;  // Channels.
    const Box window = window_of(j) & grid_.box();
    const Point corner{window.begin.plane, window.begin.row, window.begin.column / kLanes * kLanes};
    for (Index first = 0; first < channels && !window.empty(); first += kAtOnce) {
      Floats size{}, moments[3]{}, sums[kAtOnce]{};
      for (Point p = corner; p.plane < window.end.plane; ++p.plane) {
        for (p.column = corner.column; p.column < window.end.column; p.column += kLanes) {
          const float* values = image.at(p) + first * image.channel_stride;
          const std::int32_t* label = labels + (p.plane * grid_.rows + p.row) * stride + p.column;
          Floats members{}, rise{};
          for (Index rows = window.extent().row; rows > 0; --rows) {
            const Ints own = load(label) == j;
            rise += members = own ? members + 1.f : members;  // Sums the rows that are left.
            for_each_constant<kAtOnce>([&](auto c) {
              if (first + c < channels)
                sums[c] = own ? sums[c] + load(values + c * image.channel_stride) : sums[c];
            });
            values += image.row_stride, label += stride;
          }
          size += members;
          moments[0] = fma(members, splat(float(p.plane - corner.plane)), moments[0]);
          moments[1] += fma(members, splat(float(window.extent().row)), -rise);
          moments[2] = fma(members, lane_numbers() + float(p.column - corner.column), moments[2]);
        }
      }
      const float total = sum_of(size);
      if (total == 0) return;
      for (Index c = first; c < std::min<Index>(first + kAtOnce, channels); ++c)
        means_[j * channels + c] = sum_of(sums[c - first]) / total;
      for (int axis = 0; axis < 3; ++axis)
        positions_[j][axis] = as_triple(corner)[axis] + sum_of(moments[axis]) / total;
    }
  }

 private:
  Box window_of(std::int32_t j) const {
    const auto corner = [&](auto round, float sign) {
      const auto at = [&](int axis) {
        return Index(round(positions_[j][axis] + sign * reach_[axis]));
      };
      return Point{at(0), at(1), at(2)};
    };
    return {corner([](float v) { return std::ceil(v); }, -1),
            corner([](float v) { return std::floor(v) + 1; }, 1)};
  }

  template <class Visit>
  void for_each_center_near(Box box, Visit visit) const {
    const Box near = box.grown({Index(reach_[0]) + 1, Index(reach_[1]) + 1, 0}) & grid_.box();
    for (Index plane = near.begin.plane; plane < near.end.plane; ++plane) {
      const Index first = plane * grid_.rows;
      for (const std::int32_t j : by_line_.between(first + near.begin.row, first + near.end.row))
        visit(j);
    }
  }

  std::vector<Triple> positions_;
  const Index channels_;
  std::vector<float> means_;
  Triple reach_, weights_;
  Grid grid_;
  Members by_line_;
};

Tiling strips(Grid grid) { return {grid, {1, 8, grid.columns}}; }

// Runs the iterations on a sample of the pixels.
void settle(Context& context, Clusters& clusters, ImageView image, Sampling sampling,
            int iterations) {
  image.pixels = sampling.apply(image.pixels), image.mask = sampling.apply(image.mask);
  const Grid grid = image.grid();
  const PlanarImage planar(context, image, grid.box());
  const Index stride = round_up(grid.columns, kRowAlignment) | kRowAlignment;
  const Buffer<std::int32_t> labels(grid.planes * grid.rows * stride);
  const Triple first = as_triple(sampling.first), step = as_triple(sampling.step);
  clusters.change_grid(first, step);
  const auto assign = [&](Index channel_count) {
    clusters.file(grid);
    with_constant<0, 1, 3>(channel_count, [&](auto channels) {
      parallel_for(context, strips(grid), [&](Box strip) {
        const Buffer<float> distances(strip.extent().row * stride);
        std::int32_t* out = &labels[(strip.begin.plane * grid.rows + strip.begin.row) * stride];
        clusters.assign(planar, strip, channels, out, stride, distances.data());
      });
    });
  };
  const auto leaves_gaps = [&] {
    Index valid = 0, missed = 0;
    for (Index line = 0; line < grid.planes * grid.rows; ++line)
      for (const std::int32_t label : std::span(&labels[line * stride], grid.columns))
        valid += label >= 0, missed += label == clusters.count();
    return 50 * missed > valid;
  };
  for (int iteration = 0; iteration <= iterations; ++iteration) {
    assign(iteration ? image.channels() : 0);
    // In a thin mask, the seeds lie farther apart than a cell.
    while (iteration == 0 && image.mask && leaves_gaps() && clusters.widen()) assign(0);
    with_constant<1, 3>(image.channels(), [&](auto channels) {
      const Index batch = std::max<Index>(1, (Index{clusters.count()} << 12) / grid.size());
      parallel_runs(context, clusters.count(), batch, [&](Index begin, Index end) {
        for (Index j = begin; j < end; ++j)
          clusters.update(std::int32_t(j), planar, channels, labels.data(), stride);
      });
    });
  }
  clusters.change_grid({-first[0] / step[0], -first[1] / step[1], -first[2] / step[2]},
                       {1 / step[0], 1 / step[1], 1 / step[2]});
}

}  // namespace

void slic(Context& context, const ImageView& image, const SlicOptions& options,
          std::int32_t* labels) {
  const Grid grid = image.grid();
  const SeedLayout layout = lay_out_seeds(context, grid, image.mask, image.spacing, options.count);
  if (layout.positions.empty()) return void(std::fill_n(labels, grid.size(), 0));
  Clusters clusters(layout, image, options.compactness);
  settle(context, clusters, image, Sampling::of(layout, image.mask), options.iterations);

  clusters.file(grid);
  with_constant<1, 3>(image.channels(), [&](auto channels) {
    parallel_for(context, strips(grid), [&](Box strip) {
      const PlanarImage planar(context, image, strip);
      const Index stride = round_up(grid.columns, kRowAlignment) | kRowAlignment;
      const Buffer<float> distances(strip.extent().row * stride);
      const Buffer<std::int32_t> nearest(strip.extent().row * stride);
      clusters.assign(planar, strip, channels, nearest.data(), stride, distances.data());
      for_each_row(strip, [&](Point p) {
        std::copy_n(&nearest[(p.row - strip.begin.row) * stride], grid.columns,
                    labels + grid.index(p));
      });
    });
  });
  fastseg::absorb_fragments(context, grid, clusters.means(), image.channels(), clusters.count(),
                            labels);
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(slic);
