#include "regions/affinity.hpp"

#include <algorithm>
#include <numbers>

#include "core/thread_pool.hpp"

#include "core/simd.hpp"
#include "core/simd_math.hpp"

FASTSEG_SIMD_BEGIN
namespace {

constexpr Index kRun = 128;

// Calls visit(first pixel, count) for short runs of the rows, in parallel.
void for_each_run(Context& context, const PixelAffinity& affinity, auto visit) {
  const Index pixels = std::max(kRun, (1 << 16) / (affinity.offset_count + 1));
  parallel_for(context, bands(affinity.grid, pixels), [&](Box band) {
    for_each_row(band, [&](Point p) {
      for (; p.column < band.end.column; p.column += kRun)
        visit(p, std::min(kRun, band.end.column - p.column));
    });
  });
}

// Calls visit(k, begin, end) with the part of a run whose neighbour k lies in the grid.
void for_each_offset(const PixelAffinity& affinity, Point start, Index count, auto visit) {
  for (Index k = 0; k < affinity.offset_count; ++k) {
    const Box run{start, start + Point{1, 1, count}};
    const Box part = run & affinity.grid.box().shifted(-affinity.offsets[k]);
    if (!part.empty()) visit(k, part.begin.column - start.column, part.end.column - start.column);
  }
}

// The line is drawn from its earlier end, so that it is the same both ways.
void square_strongest_contour(const PixelAffinity& affinity, Index pixel, Point offset, Index count,
                              float* __restrict out) {
  if (const Index step = affinity.grid.index(offset); step < 0) pixel += step, offset = -offset;
  const Index steps = std::max({offset.plane, std::abs(offset.row), std::abs(offset.column)});
  for (Index step = 0; step <= steps; ++step) {
    const auto along = [&](Index whole) { return std::lround(double(whole * step) / steps); };
    const Point point{along(offset.plane), along(offset.row), along(offset.column)};
    const float* contours = affinity.contours + pixel + affinity.grid.index(point);
    for (Index x = 0; x < count; ++x) out[x] = std::max(out[x], contours[x] * contours[x]);
  }
}

void compare(const PixelAffinity& affinity, Index pixel, Point offset, Index count,
             float* __restrict out) {
  alignas(64) float contours[kRun] = {};
  if (affinity.contours) square_strongest_contour(affinity, pixel, offset, count, contours);
  std::fill_n(out, round_up(count, kLanes), 0.f);
  for (Index f = 0; f < affinity.feature_count; ++f) {
    const float* here = affinity.features + f * affinity.grid.size() + pixel;
    const float* there = here + affinity.grid.index(offset);
    for (Index x = 0; x < count; ++x) out[x] += (here[x] - there[x]) * (here[x] - there[x]);
  }
  const auto bell = [&](Floats square) {
    const Floats gaussian = exp2(max(square * -std::numbers::log2e_v<float>, splat(-60.f)));
    return fma(gaussian, splat(1 - affinity.floor), splat(affinity.floor));
  };
  for (Index x = 0; x < count; x += kLanes)
    store(out + x, bell(load(out + x)) * bell(load(contours + x)));
}

}  // namespace

void count_neighbors(Context& context, const PixelAffinity& affinity, std::int32_t* counts) {
  for_each_run(context, affinity, [&](Point start, Index count) {
    const std::int32_t* nodes = affinity.nodes + affinity.grid.index(start);
    std::int32_t found[kRun] = {};
    for_each_offset(affinity, start, count, [&](Index k, Index begin, Index end) {
      const Index step = affinity.grid.index(affinity.offsets[k]);
      for (Index x = begin; x < end; ++x) found[x] += nodes[x + step] >= 0;
    });
    for (Index x = 0; x < count; ++x)
      if (nodes[x] >= 0) counts[nodes[x]] = found[x];
  });
}

void weigh_neighbors(Context& context, const PixelAffinity& affinity, const std::int32_t* starts,
                     std::int32_t* neighbors, double* weights, double* sums) {
  for_each_run(context, affinity, [&](Point start, Index count) {
    const Index first = affinity.grid.index(start);
    const std::int32_t* nodes = affinity.nodes + first;
    Index places[kRun];
    double totals[kRun] = {};
    alignas(64) float likeness[kRun];
    for (Index x = 0; x < count; ++x) places[x] = starts[std::max(nodes[x], 0)];
    for_each_offset(affinity, start, count, [&](Index k, Index begin, Index end) {
      compare(affinity, first + begin, affinity.offsets[k], end - begin, likeness);
      const Index step = affinity.grid.index(affinity.offsets[k]);
      const double gain = affinity.gains[k];
      for (Index x = begin; x < end; ++x) {
        if ((nodes[x] | nodes[x + step]) < 0) continue;
        neighbors[places[x]] = nodes[x + step];
        totals[x] += weights[places[x]++] = gain * likeness[x - begin];
      }
    });
    for (Index x = 0; x < count; ++x)
      if (nodes[x] >= 0) sums[nodes[x]] = totals[x];
  });
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(count_neighbors);
FASTSEG_PROVIDE(weigh_neighbors);
