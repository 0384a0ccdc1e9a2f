// The rectified, contrast-normalised responses of a bank of filters, summed over cells.
#pragma once

#include "core/array.hpp"
#include "core/context.hpp"
#include "core/dispatch.hpp"

namespace fastseg {

inline constexpr Index kTextureScales = 3, kFiltersPerScale = 8;
inline constexpr Index kTextureFilters = kTextureScales * kFiltersPerScale;

// A filter is a 3 x 3 stencil, or 3 x 3 x 3 in a volume, on the image as smoothed at its scale.
// Each response is taken as its magnitude, but a scale's last two only where they are positive.
struct FilterBank {
  const float* stencils;
  bool is_volume;
  float faint;  // Responses are divided by this plus their length over all filters.
};

// `smoothed` holds the image at each scale. Writes an array over the cells for each filter, and
// then one of the cells' counts of valid pixels.
inline Kernel<void(Context&, const FilterBank& bank, const float* smoothed, const ArrayView& mask,
                   Grid grid, Point cell, float* sums)>
    sum_texture;

}  // namespace fastseg
