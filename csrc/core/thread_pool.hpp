// Parallel loops on one lazily started, process-wide pool.
#pragma once

#include <algorithm>
#include <functional>

#include "core/buffer.hpp"
#include "core/context.hpp"
#include "core/grid.hpp"

namespace fastseg {

// Runs task(0) ... task(count - 1), in any order, on the calling thread and on up to
// context.workers() - 1 others. There is a checkpoint before each task. The first exception cancels
// the context and is rethrown here. A loop inside a task runs inline.
void parallel_for(Context& context, Index count, const std::function<void(Index)>& task);

// Runs task(box) for each tile.
template <class Task>
void parallel_for(Context& context, const Tiling& tiling, Task&& task) {
  parallel_for(context, tiling.size(), [&](Index tile) { task(tiling[tile]); });
}

// Bands of the size that repays a thread when a pixel takes a nanosecond or so.
constexpr Tiling light_bands(Grid grid) { return bands(grid, 1 << 15); }

// Runs task(begin, end) over runs of [0, count).
template <class Task>
void parallel_runs(Context& context, Index count, Task&& task) {
  if (count > 0)
    parallel_for(context, light_bands({1, 1, count}),
                 [&](Box run) { task(run.begin.column, run.end.column); });
}

// For a buffer of the image's size: its first touch is most of the cost, and worth sharing.
template <class T>
Buffer<T> filled(Context& context, Index size, T value = {}) {
  constexpr Index kRun = (1 << 20) / sizeof(T);
  Buffer<T> buffer(size);
  parallel_for(context, ceil_div(size, kRun), [&](Index run) {
    std::fill_n(&buffer[run * kRun], std::min(kRun, size - run * kRun), value);
  });
  return buffer;
}

}  // namespace fastseg
