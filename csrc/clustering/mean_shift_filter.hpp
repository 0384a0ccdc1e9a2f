// Mean shift in the joint space of position and value (Comaniciu and Meer 2002).
#pragma once

#include "core/context.hpp"
#include "core/dispatch.hpp"
#include "filters/row_loader.hpp"

namespace fastseg {

// The kernel is flat: a ball in space times a ball in value, their surfaces included.
struct MeanShiftOptions {
  double spatial_radius, range_radius;  // The second is in the loader's units.
  double tolerance;                     // A window stops after a shift this short, in radii.
  int max_iterations;
  double output_offset, output_scale;  // What is written is offset + scale * mode.
};

// A window stops rather than stray further from its pixel than this many spatial radii.
inline constexpr float kTether = 4;

// How far away a pixel can bear on another's mode, for a spatial radius in pixels.
inline Index mean_shift_reach(double radius) { return Index((kTether + 1) * radius) + 2; }

// Writes each pixel's mode with its channels side by side, and 0 outside the mask.
inline Kernel<void(Context&, const ImageView& image, const MeanShiftOptions& options, float* modes)>
    mean_shift_filter;

}  // namespace fastseg
