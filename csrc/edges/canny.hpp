// Canny's edge detector (1986), for images and volumes of any number of channels.
#pragma once

#include <cstdint>

#include "core/context.hpp"
#include "core/dispatch.hpp"
#include "edges/loose_chains.hpp"
#include "filters/row_loader.hpp"

namespace fastseg {

// The thresholds apply to the gradient's magnitude in the loader's units.
inline Kernel<void(Context&, const ImageView& image, double sigma, float low, float high,
                   std::uint8_t* edges)>
    canny;

// The edges that the core's own pixels account for, and the chains that may hang on others'.
// Each row of `edges` is bits, the lowest first, in whole bytes.
inline Kernel<std::vector<LoosePixel>(Context&, const ImageView& window, double sigma, float low,
                                      float high, Box core, std::uint8_t* edges)>
    canny_of_core;

}  // namespace fastseg
