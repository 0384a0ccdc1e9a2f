// A cache-sized copy of a piece of the cost map, with the cost of each step laid out for vectors.
#pragma once

#include <algorithm>
#include <array>

#include "core/buffer.hpp"
#include "paths/step_model.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN

// It holds a tile and the halo that the tile's steps reach, in a frame of walls.
template <int Neighbors>
class PathTile {
 public:
  static constexpr Point kMargin = neighborhood_margin(Neighbors);
  static constexpr Index kWidth = kLanesOf<double>;
  // With the halo. A row's pixels fit the bits of a word.
  static constexpr Point kRegion =
      is_volume_neighborhood(Neighbors) ? Point{10, 10, 32} : Point{1, 34, 64};
  static constexpr Grid kLocal{kRegion.plane + 2 * kMargin.plane, kRegion.row + 2 * kMargin.row,
                               kRegion.column + 8};
  static constexpr Index kSize = kLocal.size() + 24;

  static Tiling tiling(Grid grid) { return {grid, kRegion - kMargin - kMargin}; }
  static constexpr Index offset(int k) { return kLocal.index(neighbor_offset(Neighbors, k)); }

  explicit PathTile(const CostMap& map)
      : map_(map), memory_((2 + Neighbors / 2) * kSize, kInfinity) {
    for (int pair = 0; pair < Neighbors / 2; ++pair) steps_[pair] = make_step(map, 2 * pair);
  }

  void load_tile(Box tile, const double* all_distances) {
    const Box next = tile.grown(kMargin) & map_.grid.box();
    if (next.extent() != region.extent())
      std::fill_n(memory_.data(), (2 + Neighbors / 2) * kSize, kInfinity);
    region = next;
    const Index count = region.extent().column;
    for_each_row(region, [&](Point start) {
      const Index i = map_.grid.index(start);
      if (map_.is_double)
        copy_costs(static_cast<const double*>(map_.data) + i, count, local(start));
      else
        copy_costs(static_cast<const float*>(map_.data) + i, count, local(start));
      std::copy_n(all_distances + i, count, distances() + local(start));
    });
    for_each_constant<Neighbors / 2>([&](auto pair) { price_steps<pair>(); });
  }

  Index local(Point p) const {
    return kLocal.index(p - region.begin + Point{kMargin.plane, kMargin.row, 8});
  }
  double* distances() const { return memory_.data(); }

  // Entry i is the cost of the step from i to its neighbour K.
  template <int K>
  const double* step_costs() const {
    return memory_.data() + (2 + K / 2) * kSize + (K % 2 ? offset(K) : 0);
  }

  // The distances of a vector of pixels if they were reached from their neighbour K.
  template <int K>
  Doubles by_way_of(Index i) const {
    return load(distances() + i + offset(K)) + load(step_costs<K>() + i);
  }

  Box region;

 private:
  double* costs() const { return memory_.data() + kSize; }

  template <class Cost>
  void copy_costs(const Cost* __restrict from, Index count, Index first) {
    double* __restrict to = costs() + first;
    for (Index i = 0; i < count; ++i) to[i] = from[i] < kInfinity ? from[i] : kInfinity;
  }

  template <int Pair>
  void price_steps() {
    const Step step = steps_[Pair];
    const double share = step.share(), *cost = costs();
    double* out = memory_.data() + (2 + Pair) * kSize;
    const Index count = region.extent().column;
    for_each_row(region, [&](Point start) {
      for (Index i = local(start), end = i + count; i < end; i += kWidth) {
        const auto at = [&](Point p) { return load(cost + i + kLocal.index(p)); };
        Doubles sum = at({}) + load(cost + i + offset(2 * Pair));
        if (Neighbors == 16 && step.is_knight) sum += at(step.middle[0]) + at(step.middle[1]);
        Doubles price = sum * share;
        for (int g = 0; g < step.guard_count; ++g)
          price = at(step.guards[g]) < kInfinity ? price : splat(kInfinity);
        store(out + i, price);
      }
    });
  }

  const CostMap& map_;
  std::array<Step, Neighbors / 2> steps_;
  const Buffer<double> memory_;  // Distances, costs, then the steps in each forward direction.
};

FASTSEG_SIMD_END
