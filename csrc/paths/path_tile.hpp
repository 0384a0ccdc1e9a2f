// A cache-sized copy of a piece of the cost map, with the cost of each step laid out for vectors.
#pragma once

#include <algorithm>
#include <array>

#include "core/array.hpp"
#include "core/buffer.hpp"
#include "paths/step_model.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN

// It holds a tile and the halo that the tile's steps reach, in a frame of walls. If `Tabled`, the
// steps are priced beforehand; else they must be even, unguarded, and no knight's.
template <int Neighbors, bool Tabled>
class PathTile {
 public:
  static constexpr int kNeighbors = Neighbors;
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
      : map_(map),
        is_even_(map.is_even()),
        layers_(2 + (Tabled ? Neighbors : 0) / (is_even_ ? 2 : 1)),
        memory_(layers_ * kSize, kInfinity) {
    for (int k = 0; k < Neighbors; ++k) {
      steps_[k] = make_step(map, opposite(k));
      shares_[k] = steps_[k].share;
      // The two ways of an even step share a layer.
      tables_[k] = is_even_ ? (2 + k / 2) * kSize + (k % 2 ? offset(k) : 0) : (2 + k) * kSize;
    }
  }

  void load_tile(Box tile, const double* all_distances) {
    const Box next = tile.grown(kMargin) & map_.grid.box();
    if (next.extent() != region.extent()) std::fill_n(memory_.data(), layers_ * kSize, kInfinity);
    region = next;
    const Index count = region.extent().column;
    const Index cost_size = map_.is_double ? sizeof(double) : sizeof(float);
    for_each_row(region, [&](Point start) {
      const Index i = map_.grid.index(start);
      prefetch_bytes(all_distances + i, count * Index{sizeof(double)});
      prefetch_bytes(static_cast<const char*>(map_.data) + i * cost_size, count * cost_size);
    });
    for_each_row(region, [&](Point start) {
      const Index i = map_.grid.index(start);
      if (map_.is_double)
        copy_costs(static_cast<const double*>(map_.data) + i, count, local(start));
      else
        copy_costs(static_cast<const float*>(map_.data) + i, count, local(start));
      std::copy_n(all_distances + i, count, distances() + local(start));
    });
    for (int k = 0; k < (Tabled ? Neighbors : 0); k += is_even_ ? 2 : 1) price_steps(k);
  }

  Index local(Point p) const {
    return kLocal.index(p - region.begin + Point{kMargin.plane, kMargin.row, 8});
  }
  double* distances() const { return memory_.data(); }

  // The cost of the step to pixel i from its neighbour K; or to a vector of pixels.
  template <int K, class Value = Doubles>
  Value step_cost(Index i) const {
    if constexpr (Tabled)
      return load_as<Value>(memory_.data() + tables_[K] + i);
    else
      return (load_as<Value>(costs() + i + offset(K)) + load_as<Value>(costs() + i)) * shares_[K];
  }

  // The distances of a vector of pixels if they were reached from their neighbour K.
  template <int K>
  Doubles by_way_of(Index i) const {
    return load(distances() + i + offset(K)) + step_cost<K>(i);
  }

  Box region;

 private:
  double* costs() const { return memory_.data() + kSize; }

  template <class Cost>
  void copy_costs(const Cost* __restrict from, Index count, Index first) {
    double* __restrict to = costs() + first;
    for (Index i = 0; i < count; ++i) to[i] = from[i] < kInfinity ? from[i] : kInfinity;
  }

  // As StepModel does.
  void price_steps(int k) {
    const Step step = steps_[k];
    const double *cost = costs() - kLocal.index(step.offset), *factors = map_.factors[opposite(k)];
    double* out = memory_.data() + tables_[k];
    const Index count = region.extent().column;
    const bool charges_entered = map_.charges_entered;
    for_each_row(region, [&](Point start) {
      for (Index i = local(start), end = i + count; i < end; i += kWidth) {
        const auto at = [&](Point p) { return load(cost + i + kLocal.index(p)); };
        const Doubles left = at({}), entered = at(step.offset);
        Doubles sum = (charges_entered ? (left < kInfinity ? entered : left) : left) + entered;
        if (Neighbors == 16 && step.is_knight) sum += at(step.middle[0]) + at(step.middle[1]);
        Doubles price = sum * step.share;
        for (int g = 0; g < step.guard_count; ++g)
          price = at(step.guards[g]) < kInfinity ? price : splat(kInfinity);
        store(out + i, price);
      }
    });
    const Box reached = factors ? region & region.shifted(step.offset) : Box{};
    for_each_row(reached, [&](Point start) {
      const double* factor = factors + map_.grid.index(start - step.offset);
      double* __restrict price = out + local(start);
      for (Index x = 0; x < reached.extent().column; ++x) price[x] *= factor[x];
    });
  }

  const CostMap& map_;
  const bool is_even_;
  const Index layers_;
  const Buffer<double> memory_;        // Distances, costs, then the tables of steps.
  std::array<Step, Neighbors> steps_;  // From each neighbour.
  std::array<double, Neighbors> shares_;
  std::array<Index, Neighbors> tables_;
};

// Calls visit(std::type_identity<the PathTile for this map>).
template <class Visit>
void with_path_tile(const CostMap& map, Visit&& visit) {
  with_one_of<4, 8, 16, 6, 18, 26>(map.neighbors, [&](auto neighbors) {
    const bool is_guarded = map.has_walls && !map.cut_corners && neighbors > 6;
    if (map.is_even() && !is_guarded)
      visit(std::type_identity<PathTile<neighbors, neighbors == 16>>{});
    else
      visit(std::type_identity<PathTile<neighbors, true>>{});
  });
}

FASTSEG_SIMD_END
