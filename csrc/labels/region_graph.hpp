// What each region holds, and which regions touch.
#pragma once

#include <cstdint>
#include <vector>

#include "core/context.hpp"
#include "filters/row_loader.hpp"
#include "labels/label_pairs.hpp"

namespace fastseg {

// Arrays with a row for each label from 0 up. They come in zeroed.
struct RegionTable {
  Index count;
  std::int64_t* sizes;
  double* centroids;           // Three columns.
  std::int64_t* boxes;         // The first point, then the point beyond the last.
  double *means, *deviations;  // A column for each channel, in the loader's units.
};

// In both, `labels` is contiguous, and negative at the pixels to leave out.

void measure_regions(Context& context, const ImageView& image, const std::int32_t* labels,
                     const RegionTable& table);

// The lengths of the borders, with the lower label first. `faces` is the length or area of a
// pixel's side across each axis.
std::vector<LabelPair> find_borders(Context& context, Grid grid, const std::int32_t* labels,
                                    Index label_count, Spacing faces);

}  // namespace fastseg
