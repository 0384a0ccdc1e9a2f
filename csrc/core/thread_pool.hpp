// Parallel loops on one lazily started, process-wide pool.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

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

// As many pixels as repay a thread when each takes a nanosecond or so.
inline constexpr Index kLightWork = 1 << 15;
constexpr Tiling light_bands(Grid grid) { return bands(grid, kLightWork); }

// Runs task(begin, end) over [0, count), in runs of that length.
template <class Task>
void parallel_runs(Context& context, Index count, Index length, Task&& task) {
  parallel_for(context, ceil_div(count, length),
               [&](Index run) { task(run * length, std::min(count, (run + 1) * length)); });
}
template <class Task>
void parallel_runs(Context& context, Index count, Task&& task) {
  parallel_runs(context, count, kLightWork, task);
}

// Runs task(tile, found) for each tile, and joins in their order what it appends to `found`.
template <class T, class Task>
std::vector<T> parallel_collect(Context& context, const Tiling& tiling, Task&& task) {
  std::vector<std::vector<T>> parts(tiling.size());
  parallel_for(context, tiling.size(), [&](Index tile) { task(tiling[tile], parts[tile]); });
  std::size_t count = 0;
  for (const auto& part : parts) count += part.size();
  std::vector<T> all;
  all.reserve(count);
  for (const auto& part : parts)
    context.checkpoint(), all.insert(all.end(), part.begin(), part.end());
  return all;
}

// For a buffer of the image's size: its first touch is most of the cost, and worth sharing.
template <class T>
Buffer<T> filled(Context& context, Index size, T value = {}) {
  Buffer<T> buffer(size);
  parallel_runs(context, size, (1 << 20) / sizeof(T), [&](Index begin, Index end) {
    std::fill(buffer.data() + begin, buffer.data() + end, value);
  });
  return buffer;
}

}  // namespace fastseg
