#include "labels/pooling.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/thread_pool.hpp"
#include "labels/borders.hpp"

namespace fastseg {
namespace {

// Finds a pixel's cell without dividing.
class Cells {
 public:
  Cells(Grid grid, Point cell) : size(Tiling{grid, cell}.size()) {
    const Grid cells = Tiling{grid, cell}.tiles;
    for (Index i = 0; i < grid.planes; ++i) planes_.push_back(cells.index({i / cell.plane, 0, 0}));
    for (Index i = 0; i < grid.rows; ++i) rows_.push_back(i / cell.row * cells.columns);
    for (Index i = 0; i < grid.columns; ++i) columns_.push_back(i / cell.column);
  }
  Index of(Point p) const { return planes_[p.plane] + rows_[p.row] + columns_[p.column]; }

  const Index size;

 private:
  std::vector<Index> planes_, rows_, columns_;
};

class EdgeIndex {
 public:
  EdgeIndex(const std::int32_t* edges, Index count, Index regions)
      : edges_(edges), starts_(regions + 1) {
    for (Index e = 0; e < count; ++e) ++starts_[edges[2 * e] + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  Index find(Index low, Index high) const {
    Index first = starts_[low];
    for (Index count = starts_[low + 1] - first; count > 1; count -= count / 2)
      first += edges_[2 * (first + count / 2) + 1] <= high ? count / 2 : 0;
    return first;
  }

 private:
  const std::int32_t* edges_;
  std::vector<Index> starts_;
};

// Calls visit(label, cell, count) for each run of a row that keeps to one region and one cell.
void for_each_run(Context& context, LabelMap regions, Point cell, auto visit) {
  const Cells cells(regions.grid, cell);
  Pacer pacer(context);
  for_each_row(regions.grid.box(), [&](Point start) {
    const std::int32_t* row = regions.labels + regions.grid.index(start);
    for (Index x = 0, index = cells.of(start); x < regions.grid.columns; ++index) {
      for (const Index stop = std::min(x + cell.column, regions.grid.columns); x < stop;) {
        const Index first = x++;
        while (x < stop && row[x] == row[first]) ++x;
        if (row[first] >= 0) visit(Index{row[first]}, index, static_cast<float>(x - first));
      }
    }
    pacer.advance(regions.grid.columns);
  });
}

}  // namespace

void sum_over_regions(Context& context, LabelMap regions, Point cell, const float* values,
                      Index width, float* sums) {
  std::vector<double> totals(regions.count * width);
  for_each_run(context, regions, cell, [&](Index label, Index index, float count) {
    double* to = totals.data() + label * width;
    for (Index i = 0; i < width; ++i) to[i] += count * values[index * width + i];
  });
  std::ranges::copy(totals, sums);
}

void count_over_regions(Context& context, LabelMap regions, Point cell, const std::int32_t* words,
                        Index width, float* sums) {
  std::vector<std::int32_t> totals(regions.count * width);
  for_each_run(context, regions, cell, [&](Index label, Index index, float count) {
    if (words[index] >= 0) totals[label * width + words[index]] += std::int32_t(count);
  });
  std::ranges::copy(totals, sums);
}

void sum_along_borders(Context& context, LabelMap regions, const std::int32_t* edges,
                       Index edge_count, Spacing faces, Point cell, const float* values,
                       Index width, float* sums) {
  const EdgeIndex index(edges, edge_count, regions.count);
  const Cells cells(regions.grid, cell);
  std::vector<double> totals(edge_count * width);
  const Tiling tiling = bands(regions.grid, 1 << 12);
  for (Index band = 0; band < tiling.size(); ++band, context.checkpoint()) {
    for_each_face(regions.grid, tiling[band], regions.labels, faces,
                  [&](Index low, Index high, Point p, Point step, double size) {
                    double* to = totals.data() + index.find(low, high) * width;
                    const float *a = values + cells.of(p), *b = values + cells.of(p + step);
                    for (Index i = 0; i < width; ++i)
                      to[i] += size * std::max(a[i * cells.size], b[i * cells.size]);
                  });
  }
  std::ranges::copy(totals, sums);
}

void draw_borders(Context& context, LabelMap regions, const std::int32_t* edges, Index edge_count,
                  const float* values, float* out) {
  const EdgeIndex index(edges, edge_count, regions.count);
  parallel_for(context, light_bands(regions.grid), [&](Box band) {
    for_each_face(regions.grid, band, regions.labels, {},
                  [&](Index low, Index high, Point p, Point, double) {
                    float& pixel = out[regions.grid.index(p)];
                    pixel = std::max(pixel, values[index.find(low, high)]);
                  });
  });
}

}  // namespace fastseg
