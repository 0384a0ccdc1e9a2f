#include "paths/backtracking.hpp"

#include <atomic>

#include "core/thread_pool.hpp"

#include "core/simd.hpp"
#include "paths/path_tile.hpp"

FASTSEG_SIMD_BEGIN
namespace {

template <int Neighbors>
[[gnu::flatten]] bool trace_row(const PathTile<Neighbors>& tile, Point start, Index count,
                                std::uint8_t* __restrict directions,
                                std::int32_t* __restrict nearest) {
  const Index first = tile.local(start);
  const double* distance = tile.distances() + first;
  alignas(64) std::int64_t codes[PathTile<Neighbors>::kRegion.column];
  std::uint64_t level = 0;
  for (Index x = 0; x < count; x += kLanesOf<double>) {
    const Doubles own = load(distance + x), here = own < kInfinity ? own : splat(-1.);
    Longs code{};
    Doubles uphill = splat(-2.);
    for_each_constant<Neighbors>([&](auto i) {
      constexpr int k = Neighbors - 1 - i;  // The shortest steps come last, and win.
      const auto tight = tile.template by_way_of<k>(first + x) <= here;
      code = tight ? splat(std::int64_t{k + 1}) : code;
      uphill = tight ? max(uphill, load(distance + x + tile.offset(k))) : uphill;
    });
    store(codes + x, code);
    level |= std::uint64_t{less_bits(uphill, here) ^ ((1u << kLanesOf<double>)-1)} << x;
  }
  for (Index x = 0; x < count; ++x) directions[x] = static_cast<std::uint8_t>(codes[x]);
  for (Index x = 0; x < count; ++x) nearest[x] = distance[x] < kInfinity ? 0 : -1;
  return level << (64 - count) == 0;
}

}  // namespace

bool trace_downhill(Context& context, const CostMap& map, const double* distance,
                    std::uint8_t* directions, std::int32_t* nearest) {
  std::atomic<bool> all_downhill = true;
  with_one_of<4, 8, 16, 6, 18, 26>(map.neighbors, [&](auto neighbors) {
    const Tiling tiling = PathTile<neighbors>::tiling(map.grid);
    parallel_for(context, bands(tiling.tiles, 32), [&](Box positions) {
      PathTile<neighbors> tile(map);
      for_each_point(positions, [&](Point position) {
        if (!all_downhill) return;
        const Box box = tiling[tiling.tiles.index(position)];
        tile.load_tile(box, distance);
        for_each_row(box, [&](Point start) {
          const Index i = map.grid.index(start);
          if (!trace_row(tile, start, box.extent().column, directions + i, nearest + i))
            all_downhill = false;
        });
      });
    });
  });
  return all_downhill;
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(trace_downhill);
