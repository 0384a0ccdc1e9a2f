// The response of a bank of matched line filters.
#pragma once

#include "core/context.hpp"
#include "core/dispatch.hpp"

namespace fastseg {

// Each filter is a row of offsets between flat indices: `taps` along its strip, and then the taps
// of the strips on its sides.
struct LineBank {
  const Index* offsets;
  Index filters, length, taps;
  float deviation_weight;
};

// Writes, for each pixel of `inner`, the best filter's strip mean less its sides' mean and less the
// weighted deviation within the strip, or within its sides if that is lower. `squares` holds the
// local means of the squared `values`. Both reach as far beyond `inner` as the offsets do, and a
// further kRowAlignment along the rows.
inline Kernel<void(Context&, const LineBank& bank, const float* values, const float* squares,
                   Grid padded, Box inner, float* out)>
    line_response;

}  // namespace fastseg
