#include "labels/components.hpp"

#include <utility>

#include "core/thread_pool.hpp"
#include "labels/disjoint_sets.hpp"

namespace fastseg {
namespace {

constexpr std::int32_t kValid = 8;  // The three bits below it link a pixel to earlier neighbours.
constexpr Point kEarlier[] = {{0, 0, -1}, {0, -1, 0}, {-1, 0, 0}};

void find_links(Grid grid, Box box, const float* values, auto channels, float distance,
                const ArrayView& mask, std::int32_t* links) {
  for_each_row(box, [&](Point start) {
    const Index first = grid.index(start), end = first + box.extent().column;
    for (Index i = first; i < end; ++i)
      links[i] = !mask || *mask.at(start + Point{0, 0, i - first}) ? kValid : 0;
    for (int axis = 0; axis < 3; ++axis) {
      const bool at_border = !grid.box().contains(start + kEarlier[axis]);
      if (at_border && axis > 0) continue;
      const Index offset = grid.index(kEarlier[axis]);
      for (Index i = first + at_border; i < end; ++i) {
        float apart = 0;
        for (Index c = 0; c < channels; ++c) {
          const float difference = values[i * channels + c] - values[(i + offset) * channels + c];
          apart += difference * difference;
        }
        links[i] |= (apart <= distance * distance) << axis;
      }
    }
  });
}

}  // namespace

void label_similar(Context& context, Grid grid, const float* values, Index channels, float distance,
                   const ArrayView& mask, std::int32_t* labels) {
  with_constant<1, 3>(channels, [&](auto constant) {
    parallel_for(context, light_bands(grid),
                 [&](Box box) { find_links(grid, box, values, constant, distance, mask, labels); });
  });

  DisjointSets sets(1);  // Set 0 is the outside.
  Pacer pacer(context);
  for (Index i = 0; i < grid.size(); ++i, pacer.advance()) {
    const std::int32_t links = std::exchange(labels[i], 0);
    if (!(links & kValid)) continue;
    std::int32_t label = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const std::int32_t other = links >> axis & 1 ? labels[i + grid.index(kEarlier[axis])] : 0;
      if (other != 0 && other != label) label = label ? sets.join(label, other) : other;
    }
    labels[i] = label ? label : sets.add();
  }

  const std::vector<std::int32_t> numbers = std::move(sets).numbering();
  parallel_runs(context, grid.size(), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) labels[i] = numbers[labels[i]];
  });
}

}  // namespace fastseg
