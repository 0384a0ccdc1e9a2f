#include "labels/watershed.hpp"

#include <vector>

#include "core/neighborhood.hpp"
#include "core/thread_pool.hpp"
#include "labels/disjoint_sets.hpp"

namespace fastseg {

Index label_basins(Context& context, Grid grid, Spacing spacing, const float* heights,
                   std::int32_t* labels) {
  // At first, `labels` holds the step downhill, or 0.
  parallel_for(context, light_bands(grid), [&](Box band) {
    const Index first = grid.index(band.begin);
    std::vector<float> slopes(Grid::of(band.extent()).size());
    std::fill_n(labels + first, slopes.size(), 0);
    for (int k = 0; k < 6; ++k) {
      const Point offset = neighbor_offset(6, k);
      const auto step = static_cast<std::int32_t>(grid.index(offset));
      const auto per_length = static_cast<float>(1 / spacing.length(offset));
      const Box part = band & grid.box().shifted(-offset);
      for_each_row(part, [&](Point start) {
        const float* __restrict here = heights + grid.index(start);
        float* __restrict steepest = &slopes[grid.index(start) - first];
        std::int32_t* __restrict steps = labels + grid.index(start);
        for (Index x = 0, count = part.extent().column; x < count; ++x) {
          const float slope = (here[x] - here[x + step]) * per_length;
          steps[x] = slope > steepest[x] ? step : steps[x];
          steepest[x] = slope > steepest[x] ? slope : steepest[x];
        }
      });
    }
  });

  DisjointSets sets(grid.size());
  Pacer pacer(context);
  for_each_point(grid.box(), [&](Point p) {
    const auto i = static_cast<std::int32_t>(grid.index(p));
    pacer.advance();
    if (heights[i] == kInfinity) return;
    if (labels[i]) return void(sets.join(i, i + labels[i]));
    for (const Point back : {Point{0, 0, -1}, Point{0, -1, 0}, Point{-1, 0, 0}}) {
      const auto other = static_cast<std::int32_t>(i + grid.index(back));
      if (grid.box().contains(p + back) && !labels[other] && heights[other] == heights[i])
        sets.join(i, other);
    }
  });
  const std::vector<std::int32_t> numbers = std::move(sets).numbering();
  std::int32_t count = 0;
  std::vector<std::int32_t> basins;
  for (Index i = 0; i < grid.size(); ++i, pacer.advance()) {
    if (numbers[i] == std::ssize(basins)) basins.push_back(heights[i] < kInfinity ? count++ : -1);
    labels[i] = basins[numbers[i]];
  }
  return count;
}

}  // namespace fastseg
