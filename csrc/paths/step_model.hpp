// What a step between neighbouring pixels costs. Every search, and the backtracking, use this.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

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
  double least = 0, greatest = 0;  // What a step may cost for its length.
  bool charges_entered = false;    // The pixel entered then counts in place of the one left, too.
  // The step to neighbour k from pixel i is multiplied by scales[k], and by factors[k][i] if any.
  std::array<double, kMaxNeighbors> scales;
  std::array<const double*, kMaxNeighbors> factors{};

  // Whether each step costs the same both ways, and only by its pixels.
  bool is_even() const {
    for (int k = 0; k < neighbors; ++k)
      if (factors[k] || scales[k] != scales[opposite(k)]) return false;
    return !charges_entered;
  }
  // Whether, besides, no direction is dearer than another.
  bool is_plain() const {
    return is_even() && std::count(scales.begin(), scales.begin() + neighbors, 1.) == neighbors;
  }
};

// A path costs the sum of its steps, or as much as the dearest.
inline double extended(double so_far, double step, bool bottleneck) {
  // Adding 0 turns -0 into 0, since searches use the sign as a mark.
  return bottleneck ? std::max(step, so_far) + 0. : so_far + step;  // Either keeps a wall's NaN.
}

// A step costs its length times the mean of the pixels that it crosses.
struct Step {
  Point offset;
  double length;
  // Each crossed pixel's part of the cost. Ends and middles are summed in pairs, so that a step
  // costs the same, to the last bit, in every search.
  double share;
  // A knight's step crosses the two pixels on either side of its middle, as well as its ends.
  bool is_knight;
  std::array<Point, 2> middle;
  // Further pixels that must not be walls.
  int guard_count = 0;
  std::array<Point, 6> guards;
};

inline Step make_step(const CostMap& map, int neighbor) {
  const Point offset = neighbor_offset(map.neighbors, neighbor);
  const Point half{0, offset.row / 2, offset.column / 2};
  const bool is_knight = half != Point{};
  const double length = map.spacing.length(offset), share = length * (is_knight ? 0.25 : 0.5);
  Step step{offset, length, share * map.scales[neighbor], is_knight, {half, offset - half}, 0, {}};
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
        charges_entered_(map.charges_entered),
        factors_(map.factors),
        simple_(map.is_even() ? grid.box().grown(-neighborhood_margin(Neighbors)) : Box{}) {
    for (int k = 0; k < Neighbors; ++k) {
      steps[k] = make_step(map, k);
      offsets[k] = grid.index(steps[k].offset);
      shares_[k] = steps[k].share;
      for (int g = 0; g < steps[k].guard_count; ++g) guards_[k][g] = grid.index(steps[k].guards[g]);
    }
  }

  // Calls visit(k, cost) for each step k from pixel p, whose index is i, that stays in the grid;
  // or with `Inward`, for the step to p from each neighbour k.
  // The cost of a step that meets a wall is NaN or infinite, so that it improves nothing. Steps
  // that `wanted(k, cost)` refuses are spared the look at their guards.
  template <bool Inward = false, class Wanted, class Visit>
  [[gnu::always_inline]] void for_each_step(Point p, Index i, Wanted&& wanted,
                                            Visit&& visit) const {
    unsigned chosen = 0;
    std::array<double, Neighbors> step_costs;
    const auto consider = [&](int k, double cost) {
      step_costs[k] = cost;
      chosen |= static_cast<unsigned>(wanted(k, cost)) << k;
    };
    for_each_unguarded<Inward>(p, i, consider);
    for (; chosen; chosen &= chosen - 1)
      if (const int k = std::countr_zero(chosen); is_clear(i, k)) visit(k, step_costs[k]);
  }

  // The same for all outward steps, with infinity for those that a guard bars.
  [[gnu::always_inline]] void for_each_price(Point p, Index i, auto&& visit) const {
    if (steps.back().guard_count == 0) return for_each_unguarded<false>(p, i, visit);
    for_each_unguarded<false>(
        p, i, [&](int k, double cost) { visit(k, is_clear(i, k) ? cost : kInfinity); });
  }

  // Of the step from pixel i to its neighbour k, if the guards allow it.
  double unguarded_cost(Index i, int k) const {
    const bool is_wall = !(costs[i] < kInfinity);
    const double cost = priced(costs[charges_entered_ && !is_wall ? i + offsets[k] : i], i, k);
    return factors_[k] ? cost * factors_[k][i] : cost;
  }

  const Grid grid;
  const Cost* const costs;
  std::array<Step, Neighbors> steps;
  std::array<Index, Neighbors> offsets;

 private:
  template <bool Inward>
  [[gnu::always_inline]] void for_each_unguarded(Point p, Index i, auto&& visit) const {
    if (simple_.contains(p)) [[likely]] {
      const double own = costs[i];
#pragma GCC unroll 26
      for (int k = 0; k < Neighbors; ++k) visit(k, priced(own, i, k));
    } else {
      for (int k = 0; k < Neighbors; ++k)
        if (grid.box().contains(p + steps[k].offset))
          visit(k, Inward ? unguarded_cost(i + offsets[k], opposite(k)) : unguarded_cost(i, k));
    }
  }

  double priced(double first, Index i, int k) const {
    double sum = first + costs[i + offsets[k]];
    if (const Step& step = steps[k]; Neighbors == 16 && step.is_knight)
      sum += double{costs[i + grid.index(step.middle[0])]} + costs[i + grid.index(step.middle[1])];
    return sum * shares_[k];
  }

  bool is_clear(Index i, int k) const {
    bool clear = true;
    for (int g = 0; g < steps[k].guard_count; ++g) clear &= costs[i + guards_[k][g]] < kInfinity;
    return clear;
  }

  const bool charges_entered_;
  const std::array<const double*, kMaxNeighbors> factors_;
  const Box simple_;  // Where all steps stay in the grid, and are even.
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
