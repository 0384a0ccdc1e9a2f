// The one grid behind images and volumes: a 2-D image is a volume of one plane.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace fastseg {

using Index = std::int64_t;
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr Index ceil_div(Index n, Index divisor) { return (n + divisor - 1) / divisor; }
constexpr Index round_up(Index n, Index multiple) { return ceil_div(n, multiple) * multiple; }

// A position, or the offset between two.
struct Point {
  Index plane = 0, row = 0, column = 0;

  friend constexpr bool operator==(Point, Point) = default;
  friend constexpr Point operator+(Point a, Point b) {
    return {a.plane + b.plane, a.row + b.row, a.column + b.column};
  }
  friend constexpr Point operator-(Point a, Point b) {
    return {a.plane - b.plane, a.row - b.row, a.column - b.column};
  }
  friend constexpr Point operator*(Point a, Point b) {
    return {a.plane * b.plane, a.row * b.row, a.column * b.column};
  }
  constexpr Point operator-() const { return Point{} - *this; }
};

constexpr Point lower(Point a, Point b) {
  return {std::min(a.plane, b.plane), std::min(a.row, b.row), std::min(a.column, b.column)};
}
constexpr Point upper(Point a, Point b) { return -lower(-a, -b); }

// The distance between neighbouring pixels along each axis.
struct Spacing {
  double plane = 1, row = 1, column = 1;

  double length(Point offset) const {
    return std::hypot(offset.plane * plane, offset.row * row, offset.column * column);
  }
};

// The points from `begin` up to, and without, `end`.
struct Box {
  Point begin, end;

  constexpr Point extent() const { return end - begin; }
  constexpr bool empty() const {
    return begin.plane >= end.plane || begin.row >= end.row || begin.column >= end.column;
  }
  constexpr bool contains(Point p) const {
    return p.plane >= begin.plane && p.plane < end.plane && p.row >= begin.row && p.row < end.row &&
           p.column >= begin.column && p.column < end.column;
  }
  constexpr Box grown(Point margin) const { return {begin - margin, end + margin}; }
  constexpr Box shifted(Point offset) const { return {begin + offset, end + offset}; }
  friend constexpr Box operator&(Box a, Box b) {
    return {upper(a.begin, b.begin), lower(a.end, b.end)};
  }
};

// How far apart the nearest points of two boxes are, on each axis.
constexpr Point gap_between(Box a, Box b) {
  return upper(upper(a.begin - b.end, b.begin - a.end) + Point{1, 1, 1}, {});
}

// Calls visit(first point of the row) for each row of the box.
template <class Visit>
void for_each_row(Box box, Visit&& visit) {
  if (box.empty()) return;
  for (Index plane = box.begin.plane; plane < box.end.plane; ++plane)
    for (Index row = box.begin.row; row < box.end.row; ++row)
      visit(Point{plane, row, box.begin.column});
}

template <class Visit>
void for_each_point(Box box, Visit&& visit) {
  for_each_row(box, [&](Point p) {
    for (; p.column < box.end.column; ++p.column) visit(p);
  });
}

// A shape, with the row-major numbering of its points.
struct Grid {
  Index planes = 1, rows = 1, columns = 1;

  static constexpr Grid of(Point extent) { return {extent.plane, extent.row, extent.column}; }
  constexpr Index size() const { return planes * rows * columns; }
  constexpr Box box() const { return {{}, {planes, rows, columns}}; }
  // Linear, so it also turns an offset into a difference of indices.
  constexpr Index index(Point p) const { return (p.plane * rows + p.row) * columns + p.column; }
  constexpr Point point(Index i) const {
    return {i / columns / rows, i / columns % rows, i % columns};
  }
};

// Calls visit(pixel) for each of the grid that is not in the box.
void for_each_outside(Grid grid, Box box, auto visit) {
  for_each_row(grid.box(), [&](Point p) {
    const bool crosses = box.contains({p.plane, p.row, box.begin.column});
    for (; p.column < grid.columns; ++p.column)
      crosses&& p.column == box.begin.column ? void(p.column = box.end.column - 1) : visit(p);
  });
}

// Where a window lies in a larger grid, and the box of its own pixels that it answers for.
struct Part {
  Grid whole;
  Point origin;
  Box core;

  static constexpr Part all_of(Grid grid) { return {grid, {}, grid.box()}; }
};

// A grid cut into boxes of one size, smaller at the far sides.
struct Tiling {
  Grid grid;
  Point extent;
  Grid tiles{ceil_div(grid.planes, extent.plane), ceil_div(grid.rows, extent.row),
             ceil_div(grid.columns, extent.column)};

  constexpr Index size() const { return tiles.size(); }
  constexpr Box operator[](Index tile) const {
    const Point begin = tiles.point(tile) * extent;
    return Box{begin, begin + extent} & grid.box();
  }
  // The positions of a tile and of those that touch it.
  constexpr Box around(Point tile) const {
    return Box{tile, tile + Point{1, 1, 1}}.grown({1, 1, 1}) & tiles.box();
  }
  constexpr Point tile_of(Point p) const {
    return {p.plane / extent.plane, p.row / extent.row, p.column / extent.column};
  }
};

// Tiles that are each about `pixels` consecutive pixels.
constexpr Tiling bands(Grid grid, Index pixels) {
  const Index columns = std::min(grid.columns, pixels);
  const Index rows = std::min(grid.rows, pixels / columns);
  return {grid, {std::min(grid.planes, pixels / (rows * columns)), rows, columns}};
}

}  // namespace fastseg
