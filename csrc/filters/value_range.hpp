// The pass over an array that every check of its values rests on.
#pragma once

#include <algorithm>
#include <limits>

#include "core/array.hpp"
#include "core/context.hpp"
#include "core/dispatch.hpp"

namespace fastseg {

struct ValueRange {
  double low = std::numeric_limits<double>::infinity();    // Minus infinity counts here,
  double high = -std::numeric_limits<double>::infinity();  // plus infinity not here.
  bool has_nan = false, has_infinity = false, has_fraction = false;

  void merge(const ValueRange& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    has_nan |= other.has_nan;
    has_infinity |= other.has_infinity;
    has_fraction |= other.has_fraction;
  }
};

// Over all channels of the pixels inside `mask`, which may be empty.
inline Kernel<ValueRange(Context&, const ArrayView& array, const ArrayView& mask)> value_range;

}  // namespace fastseg
