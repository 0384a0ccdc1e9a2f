// What a step between neighbouring pixels costs. Every search, and the backtracking, use this.
#pragma once

#include <array>
#include <bit>
#include <cmath>

#include "core/array.hpp"
#include "core/neighborhood.hpp"

namespace fastseg {

// Contiguous, aligned costs, in which NaN and infinity are walls.
struct CostMap {
  const void* data = nullptr;
  bool is_double = true;  // Or float.
  Grid grid;
  Spacing spacing;
  int neighbors = 8;
  bool cut_corners = false;
  bool has_walls = false;
  double least = 0;  // No cost is lower.
};

// A step costs its length times the mean of the pixels that it crosses.
struct Step {
  Point offset;
  double length;
  // A knight's step crosses the two pixels on either side of its middle, as well as its ends.
  bool is_knight;
  std::array<Point, 2> middle;
  // Further pixels that must not be walls.
  int guard_count = 0;
  std::array<Point, 6> guards;

  // Each crossed pixel's part of the length. Ends and middles are summed in pairs, so that a step
  // costs the same, to the last bit, in both directions and in every search.
  double share() const { return length * (is_knight ? 0.25 : 0.5); }
};

inline Step make_step(const CostMap& map, int neighbor) {
  const Point offset = neighbor_offset(map.neighbors, neighbor);
  const Point half{0, offset.row / 2, offset.column / 2};
  Step step{offset, map.spacing.length(offset), half != Point{}, {half, offset - half}, 0, {}};
  if (map.has_walls && !map.cut_corners) {
    for_each_point({lower(offset, {}), upper(offset, {}) + Point{1, 1, 1}}, [&](Point p) {
      if (p != Point{} && p != offset && p != half && p != offset - half)
        step.guards[step.guard_count++] = p;
    });
  }
  return step;
}

template <class Cost, int Neighbors>
class StepModel {
 public:
  static constexpr int kNeighbors = Neighbors;

  explicit StepModel(const CostMap& map)
      : grid(map.grid),
        costs(static_cast<const Cost*>(map.data)),
        interior_(grid.box().grown(-neighborhood_margin(Neighbors))) {
    for (int k = 0; k < Neighbors; ++k) {
      steps[k] = make_step(map, k);
      offsets[k] = grid.index(steps[k].offset);
      shares_[k] = steps[k].share();
      for (int g = 0; g < steps[k].guard_count; ++g) guards_[k][g] = grid.index(steps[k].guards[g]);
    }
  }

  // Calls visit(k, cost) for each step k from pixel p, whose index is i, that stays in the grid.
  // The cost of a step that meets a wall is NaN or infinite, so that it improves nothing. Steps
  // that `wanted(k, cost)` refuses are spared the look at their guards.
  template <class Wanted, class Visit>
  [[gnu::always_inline]] void for_each_step(Point p, Index i, Wanted&& wanted,
                                            Visit&& visit) const {
    unsigned chosen = 0;
    std::array<double, Neighbors> step_costs;
    const auto consider = [&](int k) {
      step_costs[k] = unguarded_cost(i, k);
      chosen |= static_cast<unsigned>(wanted(k, step_costs[k])) << k;
    };
    if (interior_.contains(p)) [[likely]] {
#pragma GCC unroll 26
      for (int k = 0; k < Neighbors; ++k) consider(k);
    } else {
      for (int k = 0; k < Neighbors; ++k)
        if (grid.box().contains(p + steps[k].offset)) consider(k);
    }
    for (; chosen; chosen &= chosen - 1)
      if (const int k = std::countr_zero(chosen); is_clear(i, k)) visit(k, step_costs[k]);
  }

  const Grid grid;
  const Cost* const costs;
  std::array<Step, Neighbors> steps;
  std::array<Index, Neighbors> offsets;

 private:
  double unguarded_cost(Index i, int k) const {
    double sum = double{costs[i]} + costs[i + offsets[k]];
    if (const Step& step = steps[k]; Neighbors == 16 && step.is_knight)
      sum += double{costs[i + grid.index(step.middle[0])]} + costs[i + grid.index(step.middle[1])];
    return sum * shares_[k];
  }

  bool is_clear(Index i, int k) const {
    bool clear = true;
    for (int g = 0; g < steps[k].guard_count; ++g) clear &= costs[i + guards_[k][g]] < kInfinity;
    return clear;
  }

  const Box interior_;
  std::array<double, Neighbors> shares_;
  std::array<std::array<Index, 6>, Neighbors> guards_;
};

// Calls visit(StepModel) for the map's type and neighbourhood.
template <class Visit>
void with_step_model(const CostMap& map, Visit&& visit) {
  with_one_of<4, 8, 16, 6, 18, 26>(map.neighbors, [&](auto neighbors) {
    if (map.is_double)
      visit(StepModel<double, neighbors>(map));
    else
      visit(StepModel<float, neighbors>(map));
  });
}

}  // namespace fastseg
