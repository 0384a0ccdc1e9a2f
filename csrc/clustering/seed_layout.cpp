#include "clustering/seed_layout.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/thread_pool.hpp"

namespace fastseg {
namespace {

constexpr Index Point::* kAxes[] = {&Point::plane, &Point::row, &Point::column};

using Counts = std::vector<std::int32_t>;

// For each index of the box along the axis, the valid pixels at it.
Counts profile(const ArrayView& mask, Box box, int axis) {
  const Index length = box.extent().*kAxes[axis];
  Counts counts(length, mask ? 0 : Grid::of(box.extent()).size() / length);
  if (!mask) return counts;
  for_each_row(box, [&](Point start) {
    const std::uint8_t* __restrict valid = mask.at(start);
    auto* __restrict count = &counts[(start - box.begin).*kAxes[axis]];
    const Index columns = box.extent().column;
    with_constant<1>(mask.strides.column, [&](auto step) {
      std::int32_t sum = 0;
      for (Index x = 0; x < columns && axis == 2; ++x) count[x] += valid[x * step] != 0;
      for (Index x = 0; x < columns && axis != 2; ++x) sum += valid[x * step] != 0;
      *count += sum;
    });
  });
  return counts;
}

// Cuts the valid pixels into slabs of planes, those into strips of rows, and those into cells. Each
// part gets its share of the points, and the rounding is carried over to the next.
class Dealer {
 public:
  Dealer(Context& context, const ArrayView& mask, SeedLayout& layout, double share)
      : context_(context), mask_(mask), layout_(layout), share_(share) {}

  void deal(Box box, int axis, std::array<float, 3> position) {
    context_.checkpoint();
    const Counts counts = profile(mask_, box, axis);
    if (axis == 2) return deal_strip(counts, position);
    const Index used = std::ranges::count_if(counts, [](Index count) { return count > 0; });
    const Index parts = std::clamp<Index>(std::llround(used / layout_.cell[axis]), used > 0, used);
    for (Index part = 0, index = 0, seen = 0; part < parts; ++part) {
      while (counts[index] == 0) ++index;
      Box slice = box;
      slice.begin.*kAxes[axis] = index;
      double mass = 0, moment = 0;
      for (; seen < used * (part + 1) / parts; seen += counts[index++] > 0)
        mass += counts[index], moment += double(counts[index]) * index;
      slice.end.*kAxes[axis] = index;
      position[axis] = float(moment / mass);
      deal(slice, axis + 1, position);
    }
  }

 private:
  void deal_strip(const Counts& counts, std::array<float, 3> position) {
    const Index mass = std::reduce(counts.begin(), counts.end());
    const Index points = std::llround((dealt_ += mass) * share_) - std::ssize(layout_.positions);
    for (Index point = 0, column = 0, before = 0; point < points; ++point) {
      const double target = (point + 0.5) * mass / points;
      while (before + counts[column] <= target) before += counts[column++];
      position[2] = float(column - 0.5 + (target - before) / counts[column]);
      layout_.positions.push_back(position);
    }
  }

  Context& context_;
  const ArrayView& mask_;
  SeedLayout& layout_;
  const double share_;  // Points to a pixel.
  Index dealt_ = 0;
};

}  // namespace

SeedLayout lay_out_seeds(Context& context, Grid grid, const ArrayView& mask, Spacing spacing,
                         Index count) {
  std::array<double, 3> extents{};
  Index valid = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const Counts counts = profile(mask, grid.box(), axis);
    extents[axis] = double(std::ranges::count_if(counts, [](Index n) { return n > 0; }));
    valid = std::reduce(counts.begin(), counts.end());
  }
  SeedLayout layout{{}, {1, 1, 1}, 1};
  if (valid == 0) return layout;
  const double pixels_each = double(valid) / double(std::min(count, valid));

  // A cell is at least a pixel, and at most the extent, on each axis. Bisection finds its side.
  const double steps[] = {spacing.plane, spacing.row, spacing.column};
  double low = 1, high = 1e16;
  for (int round = 0; round < 40; ++round) {
    layout.side = std::sqrt(low * high);
    for (int axis = 0; axis < 3; ++axis)
      layout.cell[axis] = std::clamp(layout.side / steps[axis], 1., extents[axis]);
    (layout.cell[0] * layout.cell[1] * layout.cell[2] < pixels_each ? low : high) = layout.side;
  }
  Dealer(context, mask, layout, 1 / pixels_each).deal(grid.box(), 0, {});
  return layout;
}

}  // namespace fastseg
