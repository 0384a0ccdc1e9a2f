#include "paths/backtracking.hpp"

#include "core/thread_pool.hpp"

#include "core/simd.hpp"
#include "paths/path_tile.hpp"

FASTSEG_SIMD_BEGIN
namespace {

template <class Tile>
[[gnu::flatten]] void trace_row(const Tile& tile, Point start, Index count, std::int32_t reached,
                                std::uint8_t* __restrict directions,
                                std::int32_t* __restrict nearest) {
  const Index first = tile.local(start);
  const double* distance = tile.distances() + first;
  alignas(64) std::int64_t codes[Tile::kRegion.column];
  for (Index x = 0; x < count; x += kLanesOf<double>) {
    const Doubles own = load(distance + x), here = own < kInfinity ? own : splat(-1.);
    Longs code{}, ways{}, level{};
    for_each_constant<Tile::kNeighbors>([&](auto i) {
      constexpr int k = Tile::kNeighbors - 1 - i;  // The shortest steps come last, and win.
      const Doubles there = load(distance + x + tile.offset(k));
      const auto tight = tile.template by_way_of<k>(first + x) <= here;
      ways = tight ? ways + 1 : ways;
      code = (tight ? there : here) < here ? splat(std::int64_t{k + 1}) : code;
      level = there == here ? splat(std::int64_t{kBesideLevel}) : level;
    });
    store(codes + x,
          code | (code > 0 ? level : code) | (ways > 1 ? splat(std::int64_t{kTied}) : Longs{}));
  }
  for (Index x = 0; x < count; ++x) directions[x] = static_cast<std::uint8_t>(codes[x]);
  for (Index x = 0; x < count; ++x) nearest[x] = distance[x] < kInfinity ? reached : -1;
}

}  // namespace

void trace_downhill(Context& context, const CostMap& map, const double* distance,
                    std::int32_t reached, std::uint8_t* directions, std::int32_t* nearest) {
  with_path_tile(map, [&]<class Tile>(std::type_identity<Tile>) {
    const Tiling tiling = Tile::tiling(map.grid);
    parallel_for(context, bands(tiling.tiles, 32), [&](Box positions) {
      Tile tile(map);
      for_each_point(positions, [&](Point position) {
        const Box box = tiling[tiling.tiles.index(position)];
        tile.load_tile(box, distance);
        for_each_row(box, [&](Point start) {
          const Index i = map.grid.index(start);
          trace_row(tile, start, box.extent().column, reached, directions + i, nearest + i);
        });
      });
    });
  });
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(trace_downhill);
