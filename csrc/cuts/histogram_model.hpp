// The bins of a joint histogram of up to three channels.
#pragma once

#include <cstdint>

#include "core/context.hpp"
#include "core/dispatch.hpp"
#include "filters/row_loader.hpp"

namespace fastseg {

inline constexpr int kBinsPerChannel = 32, kChannelsPerHistogram = 3;

// Writes an array of row-major bin numbers for each group of channels. A channel's bin is
// (value - lowest) / width, or the nearest that exists.
inline Kernel<void(Context&, const ImageView& image, const float* lowest, const float* widths,
                   std::uint16_t* bins)>
    histogram_bins;

}  // namespace fastseg
