// SLIC superpixels (Achanta et al. 2012).
#pragma once

#include <cstdint>

#include "core/context.hpp"
#include "filters/row_loader.hpp"

namespace fastseg {

struct SlicOptions {
  Index count;
  double compactness;  // The difference in value, in the loader's units, that a cell's side equals.
  int iterations;
};

// Writes connected regions from 1, and 0 outside the mask.
inline Kernel<void(Context&, const ImageView& image, const SlicOptions& options,
                   std::int32_t* labels)>
    slic;

}  // namespace fastseg
