#include "labels/region_graph.hpp"

#include <algorithm>
#include <cmath>

#include "core/thread_pool.hpp"
#include "labels/borders.hpp"

namespace fastseg {
namespace {

// Values are summed as differences from the region's first, which keeps the deviation precise.
class RegionTotals {
 public:
  RegionTotals(const RegionTable& table, Index channels)
      : table_(table), channels_(channels), origins_(table.count * channels) {}

  void add_run(Index region, Point start, Index count, const float* values, Index stride) {
    const bool is_new = table_.sizes[region] == 0;
    table_.sizes[region] += count;
    const Index first[] = {start.plane, start.row, start.column}, extent[] = {1, 1, count};
    std::int64_t* box = table_.boxes + 6 * region;
    for (int axis = 0; axis < 3; ++axis) {
      table_.centroids[3 * region + axis] += count * (first[axis] + 0.5 * (extent[axis] - 1));
      box[axis] = is_new ? first[axis] : std::min(box[axis], first[axis]);
      box[3 + axis] = std::max(box[3 + axis], first[axis] + extent[axis]);
    }
    for (Index c = region * channels_; c < (region + 1) * channels_; ++c, values += stride) {
      const double origin = origins_[c] = is_new ? values[0] : origins_[c];
      double sum = 0, squares = 0;
      for (Index i = 0; i < count; ++i)
        sum += values[i] - origin, squares += (values[i] - origin) * (values[i] - origin);
      table_.means[c] += sum, table_.deviations[c] += squares;
    }
  }

  void finish(Index region) const {
    const auto size = static_cast<double>(std::max<Index>(table_.sizes[region], 1));
    for (int axis = 0; axis < 3; ++axis) table_.centroids[3 * region + axis] /= size;
    for (Index c = region * channels_; c < (region + 1) * channels_; ++c) {
      const double shift = table_.means[c] / size;
      table_.deviations[c] = std::sqrt(std::max(table_.deviations[c] / size - shift * shift, 0.));
      table_.means[c] = origins_[c] + shift;
    }
  }

 private:
  const RegionTable table_;
  const Index channels_;
  std::vector<float> origins_;
};

// Stretches of border, one for each run of pixels between the same two regions.
std::vector<LabelPair> find_stretches(Grid grid, Box box, const std::int32_t* labels,
                                      Spacing faces) {
  std::vector<LabelPair> stretches;
  for_each_face(grid, box, labels, faces, [&](auto low, auto high, Point, Point, double size) {
    if (stretches.empty() || stretches.back().first != low || stretches.back().second != high)
      stretches.push_back({low, high, 0});
    stretches.back().amount += size;
  });
  return stretches;
}

}  // namespace

void measure_regions(Context& context, const ImageView& image, const std::int32_t* labels,
                     const RegionTable& table) {
  const Grid grid = image.grid();
  const Index stride = round_up(grid.columns, kRowAlignment);
  std::vector<float> values(image.channels() * stride);
  RegionTotals sums(table, image.channels());
  Pacer pacer(context);
  for_each_row(grid.box(), [&](Point start) {
    load_row(image, start, grid.columns, values.data(), stride, 0);
    const std::int32_t* row = labels + grid.index(start);
    for (Index x = 0, end = 0; x < grid.columns; x = end) {
      while (end < grid.columns && row[end] == row[x]) ++end;
      if (row[x] >= 0) sums.add_run(row[x], start + Point{0, 0, x}, end - x, &values[x], stride);
    }
    pacer.advance(grid.columns);
  });
  parallel_runs(context, table.count, [&](Index begin, Index end) {
    for (Index region = begin; region < end; ++region) sums.finish(region);
  });
}

std::vector<LabelPair> find_borders(Context& context, Grid grid, const std::int32_t* labels,
                                    Index label_count, Spacing faces) {
  const Tiling tiling = light_bands(grid);
  std::vector<std::vector<LabelPair>> parts(tiling.size());
  parallel_for(context, tiling.size(),
               [&](Index i) { parts[i] = find_stretches(grid, tiling[i], labels, faces); });
  return sum_by_pair(context, parts, label_count, label_count);
}

}  // namespace fastseg
