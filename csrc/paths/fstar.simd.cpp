#include "paths/fstar.hpp"

#include <array>
#include <bit>
#include <optional>
#include <vector>

#include "core/thread_pool.hpp"
#include "paths/heuristic.hpp"
#include "paths/tile_queue.hpp"

#include "core/simd.hpp"
#include "paths/path_tile.hpp"

FASTSEG_SIMD_BEGIN
namespace {

// Sweeping the whole array would repeat every pass everywhere. So each tile is swept until it is
// stable, and again only if a neighbour finds a better way into it.
template <class Tile>
class TileSweeper {
 public:
  TileSweeper(const CostMap& map, const PixelSet& goals, double limit, double* distance)
      : grid_(map.grid),
        tiling_(Tile::tiling(grid_)),
        goals_(goals),
        limit_(limit),
        distance_(distance),
        tile_(map) {}

  void visit(TileQueue::Visit& visit) {
    const Box box = tiling_[visit.tile];
    tile_.load_tile(box, distance_);
    for (auto& flags : due_) flags.fill(true);
    for (visit.passes = 1; sweep_down_and_up();) ++visit.passes;
    std::int64_t changed = 0;
    for_each_row(box, [&, limit = limit_](Point start) {
      const double* __restrict found = tile_.distances() + tile_.local(start);
      double* __restrict out = distance_ + grid_.index(start);
      std::int64_t lowered = 0;
      for (Index x = 0; x < box.extent().column; ++x) {
        const double kept = found[x] <= limit ? found[x] : kInfinity;
        lowered += kept < out[x], out[x] = kept;
      }
      changed += lowered;
    });
    visit.goal_distance = goals_.least_within(box, distance_);
    // Else it has no news. Tiles could call on each other for ever over what they see of a third.
    if (!changed && !visit.is_first) return;
    for_each_point(tiling_.around(tiling_.tiles.point(visit.tile)), [&](Point position) {
      const Index other = tiling_.tiles.index(position);
      if (other == visit.tile) return;
      const double least = least_improvement(tiling_[other] & tile_.region);
      if (least < kInfinity && least <= limit_) visit.requests.push_back({other, least});
    });
  }

 private:
  static constexpr int kNeighbors = Tile::kNeighbors;
  using Bits = std::uint64_t;
  static constexpr Index kWidth = Tile::kWidth, kStride = Tile::kLocal.columns;
  // Even neighbours lie in later rows, and odd ones in earlier rows.
  static constexpr int kUp = 0, kDown = 1, kRight = 0, kLeft = 1;

  bool sweep_down_and_up() {
    const bool changed = sweep<kDown>();
    return sweep<kUp>() || changed;
  }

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
        for_each_constant<kNeighbors - 2>([&](auto i) {
          constexpr Point kOffset = neighbor_offset(kNeighbors, i + 2);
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
    const auto from_left = [&](Index x) {
      return tile_.template step_cost<kLeft, double>(first + x);
    };
    const auto from_right = [&](Index x) {
      return tile_.template step_cost<kRight, double>(first + x);
    };
    Bits lowered = 0, rightward = 0,
         leftward = 0;  // The last two: pixels that x - 1 lowers, or the reverse.
    Doubles previous = splat(kInfinity);
    for (Index x = 0; x < count; x += kWidth) {
      const Doubles before = load(row + x);
      Doubles best = before;
      for_each_constant<kNeighbors / 2 - 1>([&](auto pair) {
        best = min(tile_.template by_way_of<2 * pair + 2 + Way>(first + x), best);
      });
      store(row + x, best);
      const Doubles left = look<-1>(best, previous);
      lowered |= less_bits(best, before);
      rightward |= Bits{less_bits(left + tile_.template step_cost<kLeft>(first + x), best)} << x;
      leftward |= Bits{less_bits(best + tile_.template step_cost<kRight>(first + x - 1), left)}
                  << x;
      previous = best;
    }
    const bool changed = lowered | rightward | leftward;
    while (rightward) {
      Index x = std::countr_zero(rightward);
      for (double d = row[x - 1]; (d += from_left(x)) < row[x]; ++x) row[x] = d;
      rightward = x < 63 ? rightward & ~Bits{1} << x : 0;
    }
    while (leftward) {
      Index x = 63 - std::countl_zero(leftward);
      for (double d = row[x]; (d += from_right(x - 1)) < row[x - 1]; --x) row[x - 1] = d;
      leftward &= (Bits{1} << x) - 1;
    }
    return changed;
  }

  double least_improvement(Box halo) const {
    double least = kInfinity;
    for_each_row(halo, [&](Point start) {
      const double *found = tile_.distances() + tile_.local(start),
                   *known = distance_ + grid_.index(start);
      for (Index x = 0; x < halo.extent().column; ++x)
        least = std::min(least, found[x] < known[x] ? found[x] : kInfinity);
    });
    return least;
  }

  const Grid grid_;
  const Tiling tiling_;
  const PixelSet& goals_;
  const double limit_;
  double* const distance_;
  Tile tile_;
  // For each way of sweeping, the rows that have a changed row behind them.
  std::array<std::array<bool, Tile::kLocal.planes * Tile::kLocal.rows + 1>, 2> due_;
};

}  // namespace

Index fstar(Context& context, const CostMap& map, const PixelSet& sources, const PixelSet& goals,
            double limit, std::vector<TileRequest>& pending, double* distance) {
  Index passes = 0;
  with_path_tile(map, [&]<class Tile>(std::type_identity<Tile>) {
    const Tiling tiling = Tile::tiling(map.grid);
    Pacer pacer(context);
    for (const Index source : sources.pixels) {
      const Index tile = tiling.tiles.index(tiling.tile_of(map.grid.point(source)));
      if (pending.empty() || pending.back().tile != tile ||
          distance[source] < pending.back().distance)
        pending.push_back({tile, distance[source]});
      pacer.advance();
    }
    const Heuristic heuristic(map, goals.box, goals.pixels.empty() ? 0 : 1);
    const auto ahead = [&](Index tile) { return heuristic.from<Tile::kNeighbors>(tiling[tile]); };
    TileQueue queue(tiling, pending, ahead,
                    std::min(limit, goals.least_within(goals.box, distance)));
    parallel_for(context, std::min<Index>(queue.useful_threads(), context.workers()), [&](Index) {
      std::optional<TileSweeper<Tile>> sweeper;
      for (TileQueue::Visit* visit = nullptr; (visit = queue.exchange(context, visit));) {
        if (!sweeper) sweeper.emplace(map, goals, limit, distance);
        sweeper->visit(*visit);
        context.checkpoint();
      }
    });
    pending = queue.pending(), passes = queue.most_passes();
  });
  return passes;
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(fstar);
