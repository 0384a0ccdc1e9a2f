// The gradient around each row of a tile, for non-maximum suppression.
#pragma once

#include <algorithm>
#include <array>

#include "core/buffer.hpp"

#include "edges/ridges.hpp"
#include "filters/gradient_stream.hpp"

FASTSEG_SIMD_BEGIN

// It holds three slices of the tile and its halo: rows in an image, and planes in a volume. Beyond
// the grid the magnitude is 0.
template <int Axes>
class GradientWindow {
 public:
  GradientWindow(Grid grid, Spacing spacing, Box tile)
      : first_column(tile.begin.column - std::min(tile.begin.column, kLanes)),
        columns(std::min(tile.end.column + 1, grid.columns) - first_column),
        grid_(grid),
        tile_(tile),
        per_plane_(float(spacing.column / spacing.plane)),
        per_row_(float(spacing.column / spacing.row)),
        lines_(Axes == 3 ? tile.extent().row + 2 : 1),
        stride_(round_up(columns, 64) + 3 * kRowAlignment),
        memory_(3 * lines_ * (Axes + 1) * stride_, 0.f) {
    for (Index i = 0; i < 3; ++i)
      slices_[i] = &memory_[i * lines_ * (Axes + 1) * stride_ + kRowAlignment];
  }

  // Calls visit(first point) for each row of the tile, in turn. fill(plane, row, out) is to write
  // `columns` of the gradient from `first_column` on, and may fill up the last vector.
  void for_each_row(auto fill, auto visit) {
    constexpr auto kAxis = Axes == 3 ? &Point::plane : &Point::row;
    for (Index slice = tile_.begin.*kAxis - 1; slice <= tile_.end.*kAxis; ++slice) {
      std::rotate(slices_.begin(), slices_.begin() + 1, slices_.end());
      for (Index line = 0; line < lines_; ++line)
        load_line(fill,
                  Axes == 3 ? Point{slice, tile_.begin.row - 1 + line, 0} : Point{0, slice, 0},
                  line);
      if (slice <= tile_.begin.*kAxis) continue;
      Point start = tile_.begin;
      start.*kAxis = slice - 1;
      for (line_ = Axes == 3; line_ < lines_ - (Axes == 3); ++line_, ++start.row) visit(start);
    }
  }

  // Of the row that is being visited, from the tile's first column on.
  const float* magnitudes() const { return line(1, line_); }

  // Bit i is set if the pixel at x + i is a maximum along its gradient.
  unsigned ridge_bits(Index x) const {
    const float* here = magnitudes() + x;
    const Floats down = load(here + stride_) * per_row_, right = load(here + 2 * stride_);
    if constexpr (Axes == 2) {
      return ridge_bits_in_image(slices_[0] + x, here, slices_[2] + x, down, right);
    } else {
      const auto around = [&](Index plane, Index row) { return line(1 + plane, line_ + row) + x; };
      return ridge_bits_in_volume(around, load(here + 3 * stride_) * per_plane_, down, right);
    }
  }

  const Index first_column, columns;

 private:
  float* line(Index slice, Index number) const {
    return slices_[slice] + (Axes == 3 ? number * (Axes + 1) * stride_ : 0);
  }

  void load_line(auto fill, Point p, Index number) const {
    float* out = line(2, number) + first_column - tile_.begin.column;
    if (grid_.box().contains(p))
      fill(p.plane, p.row,
           GradientRow{out, out + stride_, out + 2 * stride_,
                       Axes == 3 ? out + 3 * stride_ : nullptr});
    else
      std::fill_n(out, columns, 0.f);
    store(out + columns, Floats{});
  }

  const Grid grid_;
  const Box tile_;
  const float per_plane_, per_row_;  // Turn a gradient into a direction in pixels.
  const Index lines_, stride_;
  const Buffer<float> memory_;
  std::array<float*, 3> slices_;
  Index line_ = 0;
};

// Calls visit(window, tile) for tiles whose columns start at multiples of 64, in parallel. They are
// narrow enough for a filter's rows to stay in the first-level cache, and tall enough to repay its
// start.
template <class Visit>
void for_each_window(Context& context, Grid grid, Spacing spacing, Index radius, Visit visit) {
  const Index widest = std::max<Index>(grid.planes > 1 ? 256 : 512, 8 * radius);
  const Index width = round_up(ceil_div(grid.columns, ceil_div(grid.columns, widest)), 64);
  if (grid.planes > 1) {
    const Index rows = ceil_div(grid.rows, ceil_div(grid.rows, std::max<Index>(96, 8 * radius)));
    parallel_for(context, Tiling{grid, {32, rows, width}},
                 [&](Box tile) { visit(GradientWindow<3>(grid, spacing, tile), tile); });
    return;
  }
  const Index lowest = std::max<Index>(4 * radius, (1 << 14) / width);
  const Index count =
      round_up(ceil_div(grid.rows, std::max<Index>(lowest, 256)), context.workers());
  parallel_for(context, Tiling{grid, {1, std::max(lowest, ceil_div(grid.rows, count)), width}},
               [&](Box tile) { visit(GradientWindow<2>(grid, spacing, tile), tile); });
}

FASTSEG_SIMD_END
