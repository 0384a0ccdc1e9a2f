#include "paths/fstar.hpp"

#include <array>
#include <bit>
#include <vector>

#include "core/thread_pool.hpp"
#include "paths/tile_queue.hpp"

#include "core/simd.hpp"
#include "paths/path_tile.hpp"

FASTSEG_SIMD_BEGIN
namespace {

// Sweeping the whole array would repeat every pass everywhere. So each tile is swept until it is
// stable, and again only if a neighbour finds a better way into it.
template <int Neighbors>
class TileSweeper {
 public:
  explicit TileSweeper(const CostMap& map) : grid_(map.grid), tile_(map) {}

  void visit(const Tiling& tiling, Point position, double* distance,
             std::vector<TileQueue::Request>& requests) {
    const Box box = tiling[tiling.tiles.index(position)];
    tile_.load_tile(box, distance);
    for (auto& flags : due_) flags.fill(true);
    while (sweep<kDown>() | sweep<kUp>()) {
    }
    for_each_row(box, [&](Point start) {
      std::copy_n(tile_.distances() + tile_.local(start), box.extent().column,
                  distance + grid_.index(start));
    });
    requests.clear();
    for_each_point(tiling.around(position), [&](Point other) {
      if (other == position) return;
      const Box halo = tiling[tiling.tiles.index(other)] & tile_.region;
      requests.push_back({other, least_improvement(halo, distance)});
    });
  }

 private:
  using Tile = PathTile<Neighbors>;
  using Bits = std::uint64_t;
  static constexpr Index kWidth = Tile::kWidth, kStride = Tile::kLocal.columns;
  // Even neighbours lie in later rows, and odd ones in earlier rows.
  static constexpr int kUp = 0, kDown = 1, kRight = 0, kLeft = 1;

  // Returns whether any row changed.
  template <int Way>
  [[gnu::flatten]] bool sweep() {
    const Box region = tile_.region;
    const Point extent = region.extent();
    bool changed = false;
    for (Index plane = 0; plane < extent.plane; ++plane) {
      for (Index row = 0; row < extent.row; ++row) {
        const Point p = Way == kDown ? Point{plane, row, 0}
                                     : Point{extent.plane - 1 - plane, extent.row - 1 - row, 0};
        const Index first = tile_.local(region.begin + p), line = first / kStride;
        if (!std::exchange(due_[Way][line], false) || !relax_row<Way>(first, extent.column))
          continue;
        changed = true;
        for_each_constant<Neighbors - 2>([&](auto i) {
          constexpr Point kOffset = neighbor_offset(Neighbors, i + 2);
          due_[opposite(i % 2)][line + kOffset.plane * Tile::kLocal.rows + kOffset.row] = true;
        });
      }
    }
    return changed;
  }

  // From the rows behind, then left to right, then right to left.
  template <int Way>
  bool relax_row(Index first, Index count) {
    double* row = tile_.distances() + first;
    const double* step = tile_.template step_costs<kRight>() + first;
    Bits lowered = 0, rightward = 0,
         leftward = 0;  // The last two: pixels that x - 1 lowers, or the reverse.
    Doubles previous = splat(kInfinity);
    for (Index x = 0; x < count; x += kWidth) {
      const Doubles before = load(row + x);
      Doubles best = before;
      for_each_constant<Neighbors / 2 - 1>([&](auto pair) {
        best = min(tile_.template by_way_of<2 * pair + 2 + Way>(first + x), best);
      });
      store(row + x, best);
      const Doubles left = look<-1>(best, previous), price = load(step + x - 1);
      lowered |= less_bits(best, before);
      rightward |= Bits{less_bits(left + price, best)} << x;
      leftward |= Bits{less_bits(best + price, left)} << x;
      previous = best;
    }
    const bool changed = lowered | rightward | leftward;
    while (rightward) {
      Index x = std::countr_zero(rightward);
      for (double d = row[x - 1]; (d += step[x - 1]) < row[x]; ++x) row[x] = d;
      rightward = x < 63 ? rightward & ~Bits{1} << x : 0;
    }
    while (leftward) {
      Index x = 63 - std::countl_zero(leftward);
      for (double d = row[x]; (d += step[x - 1]) < row[x - 1]; --x) row[x - 1] = d;
      leftward &= (Bits{1} << x) - 1;
    }
    return changed;
  }

  double least_improvement(Box halo, const double* distance) const {
    double least = kInfinity;
    for_each_row(halo, [&](Point start) {
      const double *found = tile_.distances() + tile_.local(start),
                   *known = distance + grid_.index(start);
      for (Index x = 0; x < halo.extent().column; ++x)
        least = std::min(least, found[x] < known[x] ? found[x] : kInfinity);
    });
    return least;
  }

  const Grid grid_;
  Tile tile_;
  // For each way of sweeping, the rows that have a changed row behind them.
  std::array<std::array<bool, Tile::kLocal.planes * Tile::kLocal.rows + 1>, 2> due_;
};

}  // namespace

void fstar(Context& context, const CostMap& map, std::span<const Index> sources, Index goal,
           double* distance) {
  with_one_of<4, 8, 16, 6, 18, 26>(map.neighbors, [&](auto neighbors) {
    const Tiling tiling = PathTile<neighbors>::tiling(map.grid);
    TileQueue queue(tiling);
    for (const Index source : sources) queue.add({tiling.tile_of(map.grid.point(source)), 0});
    const Index threads = std::clamp<Index>(tiling.size() / 16, 1, context.workers());
    parallel_for(context, threads, [&](Index) {
      TileSweeper<neighbors> sweeper(map);
      std::vector<TileQueue::Request> requests;
      while (const auto tile = queue.take(context)) {
        sweeper.visit(tiling, *tile, distance, requests);
        const bool has_goal = goal != kNoGoal && tiling.tile_of(map.grid.point(goal)) == *tile;
        queue.release(*tile, requests, has_goal ? distance[goal] : kInfinity);
        context.checkpoint();
      }
    });
  });
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(fstar);
